import pytest

from tests.sites.layouts import read, write_folder, write_zip


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def download(request, tmp_path):
    """Reads the files as each of the forms that a download comes in."""

    def build(files):
        if request.param == "folder":
            return read(write_folder(tmp_path / "class", files))
        if request.param == "wrapped zip":
            files = {f"submissions/{name}": content for name, content in files.items()}
            files |= {"__MACOSX/submissions/._x": "", "submissions/.DS_Store": ""}
        return read(write_zip(tmp_path / "class.zip", files))

    return build
