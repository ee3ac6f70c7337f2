"""What people see of a result: the page, the picture and the notebook view."""
