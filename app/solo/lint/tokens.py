"""Token budgets. No exact tokenizer works offline, so every count is an estimate."""

LISTING_TOKENS = 2000  # 1% of a 200,000-token context, for all skills together
BODY_TOKENS = 5000
BODY_LINES = 500


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 4)
