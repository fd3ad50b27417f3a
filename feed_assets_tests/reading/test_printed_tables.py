from feed_assets.cli.output import say_table


def test_columns_line_up_in_any_script(capsys):
    say_table(["name", "n"], [["料理教室です", 1], ["cafe\u0301", None], ["two\nlines and more", 22]], width=12)

    assert capsys.readouterr().out.splitlines() == [
        "name          n",
        "------------  ---",
        "料理教室です  1",
        "cafe\u0301",
        "two lines a…  22",
    ]
