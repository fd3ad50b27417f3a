from feed_assets.core.progress import progress_bar


def test_a_log_gets_plain_lines_even_from_nested_bars(capsys):
    with progress_bar("listing", None, "videos") as outer, progress_bar("embedding", 9, "texts") as inner:
        inner.update(4)
        inner.refresh()
        outer.refresh()
    assert capsys.readouterr().err == "embedding: 4 of 9 texts\nlisting: 0 videos\n"
