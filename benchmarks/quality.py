"""The keyless gate on real channels' titles."""

from collections import Counter, defaultdict

from benchmarks.harness import Bench, feed
from feed_assets import Warehouse
from feed_assets.stages.gate.identity import SAMPLE_SIZE, check_identity

# Model-labelled: by channel name, a fair `expect`, one that is too narrow, and its field.
# Each fair text is also tried, as a wrong one, on every channel of another field.
EXPECTATIONS = {
    "MIT OpenCourseWare": (
        "university lectures on algorithms, mathematics and computer science",
        "lectures on hash tables",
        "tech",
    ),
    "NYU Deep Learning": ("a course on deep learning and neural networks", "graph convolutional networks", "tech"),
    "Stanford": ("machine learning lectures", "decision tree tutorials", "tech"),
    "Tutorials": ("Photoshop and photo editing tutorials", "retouching wedding portraits", "design"),
    "Lenny's Podcast": (
        "interviews on product management, growth and startups",
        "pricing strategy for SaaS",
        "business",
    ),
    "Wade Paterson": ("public speaking and communication tips", "best man speeches", "business"),
    "Capture Your Flag": ("interviews on leadership and careers", "Simon Sinek on education", "business"),
    "Math Rorfin": ("MikroTik router and networking tutorials", "setting up a VPN", "tech"),
    "Wes Roth": ("news about AI and language models", "AI agents playing games", "tech"),
    "hung-yi-lee": ("lectures on machine learning and generative AI", "speech language models", "tech"),
    "about-programming": ("programming and software careers", "books on software design", "tech"),
}
UNRELATED = (
    "kitchenware, pots and pans",
    "peer-reviewed cell biology research",
    "football highlights",
    "woodworking and furniture",
)


def run(bench: Bench) -> None:
    _gate(bench)


def titles_by_channel(bench: Bench) -> dict[str, list[str]]:
    folder = bench.folder("gate")
    sources = [*bench.data.glob("[lt]*/archive"), bench.data / "as-saved", *bench.data.glob("exports/[di]*")]
    feed(folder, "preflight", *sources, bench.data / "exports" / "apify-with-transcripts.json")
    titles = defaultdict(list)
    sql = "select name, title from videos join channels using (channel_id) where title not null order by md5(video_id)"
    for name, title in Warehouse(folder / "warehouse").sql(sql).rows():
        titles[name].append(title)
    return {name: titles[name][:SAMPLE_SIZE] for name in EXPECTATIONS}


def _gate(bench: Bench) -> None:
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, titles in titles_by_channel(bench).items():
        fair, narrow, field = EXPECTATIONS[name]
        wrong = [*UNRELATED, *(text for text, _, other in EXPECTATIONS.values() if other != field)]
        for kind, texts in (("right", [fair]), ("too narrow", [narrow]), ("wrong", wrong)):
            verdicts[kind].update(check_identity(name, titles, text).verdict for text in texts)
    for kind, counts in verdicts.items():
        bench.report(f"gate/{kind}", dict(counts))
