"""Files that customers download."""

import os

DOWNLOADS = "/srv/shop/downloads"


def read_download(name):
    path = os.path.join(DOWNLOADS, os.path.basename(name))
    with open(path, "rb") as file:
        return file.read()
