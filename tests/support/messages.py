import json

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.text import render

CHINESE = json.loads((RESOURCES / "translations" / "engine_zh_CN.json").read_bytes())


def in_chinese(text):
    return render(text, CHINESE)
