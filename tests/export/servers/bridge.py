"""Starts a throwaway MySQL or Spark, and answers lines of JSON. It runs in the drivers' venv, and ends with its input.

A request has a `table` with its `columns` and `rows`, and a `query`. The answer has `names` and `rows`, or an `error`.
"""

import getpass
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def mysql(folder):
    """It listens only on a private socket. Its default collation ignores case and accents."""
    import pymysql

    program = os.environ.get("MYSQLD") or shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        sys.exit("Install MariaDB, or name MySQL's server program in MYSQLD.")
    start, socket = [program, "--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"], f"{folder}/s"
    if "MariaDB" in subprocess.check_output([program, "--version"], text=True):
        Path(folder, "data").mkdir()
    else:
        subprocess.run([*start, "--initialize-insecure"], check=True)
        start.append("--mysqlx=OFF")
    options = [f"--socket={socket}", f"--pid-file={folder}/pid", "--skip-networking", "--skip-grant-tables"]
    server = subprocess.Popen([*start, *options], stdin=subprocess.DEVNULL)
    try:
        while not Path(socket).exists() and server.poll() is None:
            time.sleep(0.1)
        cursor = pymysql.connect(unix_socket=socket, user="root", autocommit=True).cursor()
        cursor.execute("CREATE DATABASE scratch CHARACTER SET utf8mb4")
        cursor.execute("USE scratch")

        def run(table, columns, rows, query):
            cursor.execute(f"DROP TABLE IF EXISTS {table}")
            cursor.execute(f"CREATE TABLE {table} ({', '.join(f'{name} {kind}' for name, kind in columns)})")
            values = ", ".join(cursor.mogrify("%s", [row]) for row in rows)
            cursor.execute(f"INSERT INTO {table} VALUES {values}")
            cursor.execute(query)
            return [column[0] for column in cursor.description], cursor.fetchall()

        yield run
    finally:
        server.terminate()
        server.wait()


@contextmanager
def spark(folder):
    """In local mode, on one core and the loopback address."""
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.session.timeZone": "UTC"}
    settings |= {"spark.sql.warehouse.dir": folder, "spark.local.dir": folder, "spark.log.level": "OFF"}
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()

    def run(table, columns, rows, query):
        with Path(path := f"{folder}/{time.time_ns()}.json").open("w") as file:
            for row in rows:
                print(json.dumps({f"c{k}": None if v is None else str(v) for k, v in enumerate(row)}), file=file)
        texts = session.read.schema(", ".join(f"c{k} STRING" for k in range(len(columns)))).json(path)
        typed = texts.selectExpr(*(f"CAST(c{k} AS {kind}) AS {name}" for k, (name, kind) in enumerate(columns)))
        typed.createOrReplaceTempView(table)
        found = session.sql(query)
        shown = found.toDF(*(f"c{k}" for k in range(len(found.columns))))
        return found.columns, shown.selectExpr(*(["NULL"] * len(columns)), *shown.columns[len(columns) :]).collect()

    try:
        yield run
    finally:
        session.stop()


def main():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the servers print must not mix with the answers
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        {"mysql": mysql, "spark": spark}[sys.argv[1]](folder) as run,
    ):
        for line in sys.stdin:
            try:
                names, rows = run(**json.loads(line))
                answer = {"names": names, "rows": list(map(list, rows))}
            except Exception as error:
                answer = {"error": str(error)[:2000]}
            print(json.dumps(answer, default=str), file=answers, flush=True)


if __name__ == "__main__":
    main()
