"""Write what people open: the workbooks, the reports, the summary and the return ZIPs."""
