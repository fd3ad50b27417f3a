"""What sort of thing a phrase resembles, by the local embedding model and some examples of each sort."""

from functools import cache, lru_cache

import numpy as np

from feed_assets.core.errors import FeedError
from feed_assets.core.name_kinds import NAME_KINDS
from feed_assets.services.embedding.local import embed_freely

EXAMPLES = {
    "person": """
        Maria, Kevin, Priya, Mohammed, Olga, Hiroshi, Chinedu, Sophie, Carlos, Jenny, Dave, Rachel, Luca, Wei, Greg,
        Fatima, Nikhil, Katie, Bob, Yusuf, Ingrid, Pete, Shreya, Kofi, Thompson, Kowalski, Nakamura, Gupta, Schmidt,
        Hernandez, Einstein, Darwin, Fourier, Mozart, Churchill, Aristotle, Tolstoy, Marie Curie, Isaac Newton,
        Nelson Mandela, Serena Williams, Satya Nadella, Angela Merkel, Sarah Goldberg, Rahul Mehta, Li Zhang,
        Tom Baker, Elena Petrova, Mike O'Brien, Ngozi Adeyemi, Jane Austen, Paul Stone, Beyonce, Frank Miller
    """,
    "organization": """
        Microsoft, Toyota, Samsung, Nestle, Siemens, Boeing, Walmart, Spotify, Nvidia, Pfizer, Alibaba, Disney, Nike,
        PayPal, Zendesk, Datadog, Coinbase, Zalando, Klarna, Revolut, Cloudflare, Expedia, Fiverr, Deloitte, Reuters,
        Goldman Sachs, General Motors, Red Cross, Greenpeace, Harvard, Oxford University, Labour Party, Real Madrid,
        World Bank, Mayo Clinic, Benchmark Capital, Whole Earth Bakery, Parliament, Pentagon, NASA, IBM, BBC, FBI,
        UNESCO, CERN, UCLA, FIFA, BMW, HSBC, NHS, FDA, IMF, KPMG, NBA, CIA, AMD, NYU, HBO, OPEC, Hertz, Starbucks
    """,
    "product": """
        Photoshop, Excel, PowerPoint, Android, Linux, Firefox, Kubernetes, JavaScript, PostgreSQL, TensorFlow, Xbox,
        PlayStation, Kindle, MacBook, Gmail, WhatsApp, Trello, AutoCAD, Matlab, Alexa, Prius, Lego, Tylenol, Roomba,
        Minecraft, Bitcoin, QuickBooks, WordPress, Visual Studio, Google Maps, Galaxy S9, Nintendo Switch, Windows 95,
        Star Wars, Harry Potter, Breaking Bad, Moby Dick, Toy Story 3, Boeing 747, Diet Coke, Arduino, Llama 3
    """,
    "place": """
        France, Brazil, Japan, Nigeria, Australia, Egypt, Poland, Vietnam, Peru, Sweden, Iran, Kenya, Scotland, Africa,
        Texas, Oregon, Quebec, Bavaria, Kerala, Berlin, Tokyo, Chicago, Mumbai, Lagos, Seattle, Madrid, Denver, Leeds,
        Los Angeles, Hong Kong, Buenos Aires, Middle East, Latin America, South Korea, Santa Monica, Pacific Ocean,
        Sahara, Himalayas, Nile, Mount Fuji, Central Park, Fifth Avenue, Caribbean, Mars, Jupiter, Milky Way, USA, UAE
    """,
    "concept": """
        World War II, Renaissance, Cold War, French Revolution, Christmas, Ramadan, Super Bowl, World Cup, Nobel Prize,
        Buddhism, Christianity, Magna Carta, Clean Air Act, First Amendment, Big Bang, Pythagorean Theorem, Brexit,
        Moore's Law, Great Depression, Alzheimer's, HIV, Zika, ADHD, Paris Agreement, Six Sigma, Medicare, Bible
    """,
    "term": """
        CFO, COO, HR, KPI, ROI, EBITDA, IPO, FAQ, DIY, ASAP, FYI, PDF, URL, USB, CPU, RAM, HTML, GPS, RGB, JPEG, DNA,
        GDP, MRI, PhD, MBA, GPA, TV, UX, QA, SDK, NDA, SLA, RFP, CTR, P&L, Q&A, ETA, IQ, NLP, PCA, RNN, IDE, EVP, CAC,
        NPS, ERP, IaaS, D2C, SMB, PR, ID, VR, LOL, GUI, ML, Chief Financial Officer, Head of Sales, Senior Engineer,
        Marketing Director, Customer Support, Machine Learning, Chapter 3, Series B, Step One, Data Science,
        Lambda, Omega, Phi, Cosine
    """,
    "adjective": """
        French, German, Chinese, Brazilian, Italian, Japanese, Dutch, Swedish, Mexican, Arabic, Hindi, Nigerian, Irish,
        Australian, Korean, Asian, African, Catholic, Islamic, Jewish, Victorian, Marxist, Euclidean, Newtonian,
        Northern, Scandinavian, Israeli, Greek, Thai, Orwellian, Hispanic, Soviet, Californian, Boolean
    """,
    "word": """
        Hmm, Whoa, Gotcha, Oops, Yikes, Gosh, Dunno, Lemme, Yippee, Ugh, Cheers, Congrats, Frankly, Hilarious, Anyhow,
        Nonetheless, Mindblowing, Brainstorming, Downloadable, Workaround, Takeaways, Roadblock, Spreadsheet, Dropdown,
        Signup, Webinar, Newbie, Quadratic, Hypotenuse, Summation, Logarithm, Invertible, Subroutine, Pseudocode,
        Enzyme, Isotope, Cartilage, Aubergine, Sourdough, Crescendo, Plaintiff, Sovereignty, Annuity, Tourniquet,
        Squiggle, Shenanigans, Gobbledygook, Meticulous, Ubiquitous, Procrastinate, Juxtapose, Heuristic, Cohort
    """,
}
SORTS = tuple(EXAMPLES)
_SMOOTHING = 0.5


@lru_cache(maxsize=65536)
def likeness(phrase: str) -> dict[str, float]:
    """From about 0 to about 1 for each sort, or 0 for all without the model. The model ignores case."""
    scores = embed_freely([phrase])[0] @ _weights() if has_model() else np.zeros(len(SORTS))
    return {sort: round(float(score), 2) for sort, score in zip(SORTS, scores, strict=True)}


def name_likeness(key: str) -> dict[str, float]:
    """A first name makes a person of two words, whatever the second suggests."""
    scores, words = likeness(key), key.split()
    if len(words) == 2 and is_first_name(words[0]):
        return scores | {"person": max(scores["person"], 0.6) + 0.3}
    return scores


def is_first_name(word: str) -> bool:
    return likeness(word)["person"] >= 0.6


def sounds_like_name(phrase: str, at_least: float = 0.4) -> bool:
    scores = name_likeness(phrase.lower())
    as_name = max(scores[sort] for sort in NAME_KINDS)
    return as_name >= max(at_least, scores["word"], scores["adjective"])


@cache
def has_model() -> bool:
    try:
        _weights()
    except FeedError:
        return False
    return True


@cache
def _weights() -> np.ndarray:
    """Ridge regression from the examples' vectors to their sorts."""
    examples = [(phrase.strip(), sort) for sort, listed in EXAMPLES.items() for phrase in listed.split(",")]
    vectors = embed_freely([phrase for phrase, _ in examples]).astype(np.float64)
    targets = np.array([[sort == own_sort for sort in SORTS] for _, own_sort in examples])
    return vectors.T @ np.linalg.solve(vectors @ vectors.T + _SMOOTHING * np.eye(len(examples)), targets)
