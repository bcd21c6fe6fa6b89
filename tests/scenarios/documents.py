"""Small scenarios that tests vary."""

import scenarios

BASKETS = [["a", "b"], ["a", "b"], ["a", "c"], ["b", "d"], ["a"], ["c", "e"], ["f"]]
SHOP = {"generate": "baskets", "baskets": 3000, "items": 100}
CHANNELS = ["plain", "ecdh-unauthenticated", "ecdh"]
LINK = ["owner", "miner"]


def mining(top=None, **keys):
    table = {"baskets": BASKETS, "scheme": "substitution", "min_count": 2} | keys
    return {"protocol": "mining", "mining": {k: v for k, v in table.items() if v is not None}} | (
        top or {}
    )


def recommendation(top=None, **keys):
    rows = {"u1": (5, 4), "u2": (1, 2), "u3": (4, None)}
    ratings = [
        (user, item, rating)
        for user, row in rows.items()
        for item, rating in zip(("s1", "s2"), row, strict=True)
        if rating
    ]
    table = {
        "ratings": ratings,
        "clusters": 1,
        "key_bits": 512,
        "query": [{"user": "u3", "items": ["s2"]}],
    }
    return {"protocol": "recommendation", "recommendation": table | keys} | (top or {})


def run(document, **options):
    return scenarios.run(scenarios.from_dict(document), **{"jobs": 1} | options)


def counts(itemsets):
    return {"".join(each["items"]): each["count"] for each in itemsets}
