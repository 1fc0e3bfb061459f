"""Makes trace.json, a small trace of two pages. usage: PYTHONPATH=tests python3 THIS_FILE"""

import json
from pathlib import Path

from support import chrome

events = ",\n".join(map(json.dumps, chrome.two_pages()))
Path(__file__).with_name("trace.json").write_text(f'{{"traceEvents": [\n{events}\n]}}\n')
