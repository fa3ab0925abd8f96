"""Columns of numbers in text, workbooks and channel files, and what each column means."""
