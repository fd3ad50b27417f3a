import pytest

from feed_assets.core.files import read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Le miel est très bon", "cp1252"),
        ("Größere Völker sammeln süßen Honig.", "cp1252"),
        ("Pszczoły budzą się, gdy zakwitają wierzby.", "cp1250"),
        ("Пчёлы просыпаются, когда цветёт ива.", "cp1251"),
        ("ミツバチは春に目を覚まします。", "cp932"),
        ("柳树开花的时候蜜蜂就醒了。", "gbk"),
        ("Le miel est très bon", "utf-16"),
        ("Le miel est très bon", "mac-roman"),
        ("It’s late, and we don’t know why.", "mac-roman"),
        ("Größere Völker sammeln süßen Honig.", "cp850"),
        ("Pszczoły budzą się, gdy zakwitają wierzby.", "iso8859-2"),
        ("Пчёлы просыпаются, когда цветёт ива.", "cp866"),
        ("the code +BCEEQgRA- is plain", "ascii"),
    ],
)
def test_the_right_letters(tmp_path, text, encoding):
    (tmp_path / "talk.txt").write_bytes(f"{text}\r\n".encode(encoding))
    assert read_text(tmp_path / "talk.txt") == f"{text}\n"


@pytest.mark.parametrize("text", ["The café’s honey is “raw” — very.", "Пчёлы просыпаются, когда цветёт ива."])
def test_one_stray_byte_spoils_only_itself(tmp_path, text):
    (tmp_path / "talk.txt").write_bytes(f"{text}\nit".encode() + b"\x92s\n")
    assert read_text(tmp_path / "talk.txt").startswith(f"{text}\nit")
