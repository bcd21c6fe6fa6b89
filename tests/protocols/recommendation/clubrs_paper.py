"""The worked example of the ClubRS paper: its Table I, and the ratings under Table X."""

from protocols.recommendation.ratings import Catalogue, Ratings, Scale

ITEMS = {
    "s1": ("driving, google, maps, streetview", ("Google Maps",)),
    "s2": ("books, library, videos", ("Amazon Product Advertising",)),
    "s3": ("fun, mapping, photo, social, travel", ("Google Maps", "Twitter")),
    "s4": ("ads, deadpool, shopping", ("Google Maps", "Twitter")),
    "s5": ("books, lists, shopping, social", ("Amazon Product Advertising",)),
    "s6": ("deadpool, MTV, music, video", ("Google Search", "MTV")),
    "s7": ("photos, shopping", ("Flickr",)),
}
CLUSTERS = (("s1", "s3", "s4", "s7"), ("s2", "s5"), ("s6",))


def catalogue_of(items):
    return Catalogue(tuple(items), *map(tuple, zip(*items.values(), strict=True)))


def ratings_of(columns, scale=None):
    """From each item's ratings by u1, u2 and so on, with None for a gap."""
    scale, by_user = scale or Scale(), {}
    for item, column in columns.items():
        for number, rating in enumerate(column, 1):
            if rating is not None:
                by_user.setdefault(f"u{number}", {})[item] = scale.to_steps(rating)
    return Ratings.from_users(by_user, scale)


CATALOGUE = catalogue_of(ITEMS)
RATINGS = ratings_of(
    {
        "s1": (4, 4, 1, 5),
        "s2": (5, 1, 4, 5),
        "s3": (3, 5, 2, 5),
        "s4": (3, 4, None, 5),
        "s5": (4, 1, 4, 4),
        "s6": (None, 2, 3, 5),
        "s7": (1, 4, 2, 1),
    }
)
