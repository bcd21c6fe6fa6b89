"""The words of generated data."""

_GROCERIES = (
    "milk bread eggs butter cheese yogurt apples bananas oranges grapes lemons pears berries "
    "tomatoes potatoes onions carrots peppers lettuce spinach mushrooms garlic beans peas rice "
    "pasta flour sugar oats cereal honey jam coffee tea juice soda water beer wine chicken beef "
    "ham sausages salmon tuna nuts chocolate biscuits crisps soup"
)
_KINDS = ("", "organic ", "budget ", "local ", "premium ", "imported ")

TOPICS = (
    ("maps routes travel places traffic driving", "Geocoding|Directions|Tiles|Transit"),
    ("music songs albums radio concerts playlists", "Streaming|Lyrics|Charts|Tickets"),
    ("shopping prices deals coupons stores gifts", "Payments|Products|Shipping|Reviews"),
    ("photos albums cameras galleries filters prints", "Images|Storage|Editing|Tagging"),
    ("news headlines politics blogs stories feeds", "Articles|Search|Alerts|Summaries"),
    ("friends chat groups profiles events sharing", "Messaging|Contacts|Login|Calendar"),
    ("stocks banking budgets taxes savings loans", "Quotes|Accounts|Currency|Invoices"),
    ("running fitness sleep diets workouts health", "Tracking|Nutrition|Wearables|Coaching"),
    ("books reading authors libraries poems stories", "Lending|Citations|Scanning|Reviews"),
    ("weather storms climate tides rain seasons", "Forecasts|Radar|Sensors|Alerts"),
    ("recipes cooking restaurants menus baking wine", "Booking|Delivery|Nutrition|Pantry"),
    ("games puzzles scores players quests chess", "Rankings|Matching|Trophies|Streaming"),
)
"""For each topic, its words and its functionalities."""

COMMON_WORDS = ("free", "mobile", "simple", "daily", "local", "smart", "open", "personal")


def grocery_names(count: int) -> list[str]:
    names = [kind + grocery for kind in _KINDS for grocery in _GROCERIES.split()]
    laps = (divmod(item, len(names)) for item in range(count))
    return [f"{names[name]} no. {lap + 1}" if lap else names[name] for lap, name in laps]
