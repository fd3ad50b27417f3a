"""Print the word error rate over all recordings together: REFERENCES TEXTS."""

import json
import sys
from pathlib import Path

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

references, texts = sorted(Path(sys.argv[1]).glob("*.txt")), json.loads(Path(sys.argv[2]).read_text())
normalized = EnglishTextNormalizer()
said = [normalized(path.read_text()) for path in references]
heard = [normalized(texts.get(path.stem, "")) for path in references]
print(jiwer.wer(said, heard))
