import pytest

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


@pytest.mark.parametrize("emoji", ["🍳", "❤️", "👍🏽", "🇯🇵", "👨‍👩‍👧", "🏃‍♀️", "🏳️‍🌈", "1️⃣"])
def test_an_emoji_takes_two_columns_however_many_characters_make_it(capsys, emoji):
    say_table(["name", "n"], [[emoji, 1], ["ab", 1]])

    with_emoji, plain = capsys.readouterr().out.splitlines()[2:]
    assert with_emoji.replace(emoji, "ab") == plain
