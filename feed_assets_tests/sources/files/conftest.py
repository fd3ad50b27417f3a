import pytest

from feed_assets_tests.sources.files.folder_source import FolderSource


@pytest.fixture
def source(tmp_path):
    return FolderSource(tmp_path)
