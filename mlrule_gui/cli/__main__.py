from mlrule_gui.cli import main

main()
