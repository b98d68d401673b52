"""From the rows as they stand in a file to one row per example."""

from msgspec.structs import replace

from mlrule_gui.data.cells import distinct
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.layout.data_rows import keep_data_rows
from mlrule_gui.data.layout.long_format import guess_merge_column, merge_rows
from mlrule_gui.data.lists import guess_parser
from mlrule_gui.data.read_options import ReadOptions

__all__ = ["keep_data_rows", "merge_rows", "with_tag_layout"]


def with_tag_layout(options: ReadOptions, source: Source) -> ReadOptions:
    """The options with the guesses of how the tags are listed: within a cell, and over several rows."""
    if options.tags is None:
        return replace(options, tag_separator=None, whole_tags=None)
    parser = guess_parser(distinct(source.cells(options.tags))[1], options.tag_separator, options.whole_tags)
    merge_by = guess_merge_column(source, options, parser) if options.merge_by is None else options.merge_by
    return replace(options, tag_separator=parser.separator, whole_tags=parser.whole, merge_by=merge_by)
