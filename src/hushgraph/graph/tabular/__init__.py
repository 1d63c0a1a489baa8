"""Edge lists and logs, in any kind of table.

Privacy
-------
A row may stop a reading, but never steer one. `header` and `layout` settle how rows are read from
the options, the roster and the header. `edgelists` then reads each row by itself. The two modules
of doubts consult all rows, and can only refuse. `lead` may pass over rows at the top of a table
that has no familiar header, and argues why that shows nothing of other rows.
"""
