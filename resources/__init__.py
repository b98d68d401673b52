"""Icons, the style sheet, made-up samples and the report template."""
