def recognise(head):
    return None


def find_slack(files):
    return [], files


def export_rows(*a):
    return None


def table_rows(tables, *a):
    return tables
