import duckdb
import pytest

from feed_assets.core.errors import is_ctrl_c


class Interrupted:
    def __arrow_c_stream__(self, requested_schema=None):
        raise KeyboardInterrupt


def test_ctrl_c_is_known_after_duckdb_has_wrapped_it():
    with duckdb.connect() as connection, pytest.raises(duckdb.Error) as raised:
        connection.register("staged", Interrupted())
        connection.execute("from staged")

    assert is_ctrl_c(raised.value)
    assert not is_ctrl_c(ValueError("a talk called KeyboardInterrupt"))
