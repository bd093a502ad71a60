"""Small files for the reader's tests, and its rows in a form that compares."""

import io
import math
import zipfile

import openpyxl


def saved(folder, content, name="ratings.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def listed(rows):
    users, items = rows.user_labels.to_pylist(), rows.item_labels.to_pylist()
    columns = [[users[code] for code in rows.users], [items[code] for code in rows.items]]
    if rows.values is not None:
        columns.append([None if math.isnan(value) else value for value in rows.values.tolist()])
    return list(zip(*columns, strict=True))


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()
