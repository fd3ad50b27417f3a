import pytest


@pytest.fixture(autouse=True)
def quick(without_dagster, embeddings):
    pass
