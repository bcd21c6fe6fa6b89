import pytest

from protocols.recommendation.ratings import Catalogue
from scenarios.errors import InputError

EXPECTED = Catalogue(("10", "2", "3"), ("maps, routes", "books", ""), (("A", "B"), ("B",), ()))
ROWS = '2,books,B\n10,"maps, routes",B | A\n3,,\n'


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("id,description,functionality\n" + ROWS, {}),
        ("movieId,title,genres\n" + ROWS, {}),
        ("id,tags,apis\n" + ROWS, {}),
        ("Nummer,Beschreibung,Funktion\n" + ROWS, {}),
        (ROWS, {}),
        ("Our services\n\nID,Description,Functionality\n" + ROWS + "2,books,B\n", {}),
        ("Our services\n" + ROWS, {}),
        ("Functionality;ID;Description\nB;2;books\nA|B;10;maps, routes\n;3;\n", {}),
        ("2::books::B\n10::maps, routes::A|B\n3::::\n", {}),
        ('2\tbooks\tB\n10\t"maps,\nroutes"\tA|B\n3\n', {}),
        (',id,description,functionality\n0,2.0,books,B\n1,10.0,"maps, routes",A|B\n2,3.0,,\n', {}),
        ('id,description,functionality\n2,books,B\n10,"maps, routes","A, B"\n3,,\n', {}),
        ('id,title,tags\n2,books,B\n10,"maps, routes",A|B\n3,,\n', {"description": "title"}),
        ("id,title,genres\n2,books,['B']\n10,\"maps, routes\",\"['A', 'B']\"\n3,,[]\n", {}),
        (
            'x,k,a,b,f\n9,2,books,,B\n9,10,"maps,",routes,A+B\n9,3,,,\n',
            {"id": "k", "description": ["a", "b"], "functionality": 5, "list_separator": "+"},
        ),
    ],
)
def test_every_form_gives_the_same_catalogue(catalogue, content, keys):
    loaded = catalogue(content, **keys)
    assert loaded.data == EXPECTED
    assert loaded.sha256 == catalogue(ROWS).sha256


def test_a_missing_column_is_empty_and_told(catalogue):
    loaded = catalogue("id,description\ns1,maps\n")
    assert loaded.data == Catalogue(("s1",), ("maps",), ((),))
    assert loaded.summary.endswith("no functionality")


def test_accents_are_composed_so_that_words_stay_whole(catalogue):
    assert catalogue("1,cafe\u0301s,A\n").data.descriptions == ("cafés",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,title,genres\n1,a,A\n2,b,B\n1,c,A\n", "line 4: the id '1' is also on line 2"),
        ("id,title,genres\n1,President, The,A\n", "line 2: 4 cells"),
        ("id,title,genres\n,a,A\n", "line 2: the id"),
        ("id,a,b,c\n1,x,y,z\n", "Set description, functionality"),
        ("Kennung,Inhalt,Funktion\nmaps,routes,A\nshop,books,B\n", "header = true or false"),
        ('id,title,apis\n1,a,"Acme, Inc."\n', "list_separator"),
        ("id\n1\n2\n", "an id, a description and a functionality"),
    ],
)
def test_a_doubtful_catalogue_names_the_fix(catalogue, content, message):
    with pytest.raises(InputError, match=message):
        catalogue(content)
