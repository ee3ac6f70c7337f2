"""What people open: the report, the picture and tables."""
