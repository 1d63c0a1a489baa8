import pytest
from readings import saved, workbook

from hushgraph import InputError
from hushgraph.files.labels import read_groups, read_labels, read_names

NAMES = ["Ada King", "Bo Li", "Cy Li"]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Ada King\nBo Li\nCy Li\n", NAMES),
        ("\ufeffFull Name\r\n\r\n Ada King \r\nBo Li\r\nCy Li\r\nBo Li", NAMES),
        ('# staff\n"Ada King"\n"Bo Li"\n"Cy Li"\n', NAMES),
        ("Staff in May\n\nEmployee ID;Team\nAda King;x\nBo Li;y\nCy Li;\n", NAMES),
        ("Staff in May\n\nname\nAda King\nBo Li\nCy Li\n", NAMES),
        ("Ada King,x\nBo Li,y\nCy Li,x\n", NAMES),
        ("Ada King,staff\nBo Li,student\nCy Li,student\n", NAMES),
        ("Spring 2024\nname\nAda King\nBo Li\nCy Li\n", NAMES),
        ("Ada King,\nBo Li,y\nCy Li,x\n", NAMES),
        ("Ada King,\nBo Li,\nCy Li,\n", NAMES),
        ("who,department\nAda King,x\nBo Li,y\nCy Li,x\n", NAMES),
        ("who\tage\nAda King\t30\nBo Li\t41\nCy Li\t22\n", NAMES),
        (",name,team\n0,Ada King,x\n1,Bo Li,y\n2,Cy Li,x\n", NAMES),
        ("team,name\nx,Ada King\ny,Bo Li\nx,Cy Li\n", NAMES),
        ("Details,,Work\nname,age,team\nAda King,3,x\nBo Li,4,y\nCy Li,5,x\n", NAMES),
        ("King, Ada\nLi, Bo\nLi, Cy\n", ["King, Ada", "Li, Bo", "Li, Cy"]),
        ('"King, Ada",x\n"Li, Bo",y\n', ["King, Ada", "Li, Bo"]),
        ("0 1\n1 1\n2 21\n", ["0", "1", "2"]),
        ("matricule\n7\n007\n8\n", ["7", "007", "8"]),
        ("node dept\n7 Human Resources\n8 IT\n", ["7", "8"]),
        ("ada sales\nbo sales\ncy it\ndi it\n", ["ada", "bo", "cy", "di"]),
        ("Room 1\nRoom 2\n", ["Room 1", "Room 2"]),
        ("user 1\nuser 2\n", ["user 1", "user 2"]),
        ("courriel\na@x.org\nb@x.org\n", ["a@x.org", "b@x.org"]),
        ("NA\nnull\nC#\n#general\n", ["NA", "null", "C#", "#general"]),
        ("ada\nbo\nuser\n", ["ada", "bo", "user"]),
        ("ada\n1\n2\n3\nbo\n", ["ada", "1", "2", "3", "bo"]),
        ("ada\nbo\n1\n2\n3\n", ["ada", "bo", "1", "2", "3"]),
    ],
)
def test_labels(tmp_path, text, labels):
    assert read_labels(saved(tmp_path, text)) == labels


@pytest.mark.parametrize("text", ["", "\n\n", "name\n", "# nobody\n"])
def test_an_empty_list_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="lists nobody"):
        read_labels(saved(tmp_path, text))


@pytest.mark.parametrize(
    "labels", [["ada", "1", "2"], ["user", "bo"], ["7 Up", "8 Ball"], ["a,b"], ["#7", "1", "2"]]
)
def test_one_contact_never_changes_how_another_is_read(tmp_path, labels):
    assert read_labels(saved(tmp_path, "\n".join(labels)), known=set(labels)) == labels


@pytest.mark.parametrize(
    "text",
    [
        "1,Human Resources\n2,IT\n",
        "1 Human Resources\n2 IT\n",
        "ID\tGroup\n1\tHuman Resources\n2\tIT\n1\tHuman Resources\n",
        "Staff list\nid;age;Department\n1;30;Human Resources\n2;40;IT\n",
        "sep=;\nteam;person\nHuman Resources;1\nIT;2\n",
    ],
)
def test_groups(tmp_path, text):
    assert read_groups(saved(tmp_path, text)) == {"1": "Human Resources", "2": "IT"}


def test_groups_from_a_chosen_column(tmp_path):
    path = saved(tmp_path, "who,colour,floor\nada,red,top\nbo,blue,ground\n")
    assert read_groups(path, column="Floor") == {"ada": "top", "bo": "ground"}


def test_groups_from_a_workbook(tmp_path):
    path = workbook(tmp_path, Staff=[["id", "team"], [7, 1], ["007", 2]], Ties=[[7, "007"]])
    assert read_groups(path) == {"7": "1", "007": "2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ada,x\nbo,y\n\nada,y\n", "'ada' is in two groups, 'x' and, on line 4, 'y'"),
        ("ada,x\nbo,\n", "group on line 2 is empty"),
        ("ada,x\n,y\n", "label on line 2 is empty"),
        ("ada\nbo\n", "needs two columns"),
        ("ada,1\nbo,2\nTotal,3\n", "looks like a total"),
        ("Ada King Sales\nBo IT\n", "commas or tabs"),
    ],
)
def test_bad_groups(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_groups(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("name", "people", "groups"),
    [("email-eu-core-departments.txt", 1005, 42), ("workplace-labels.txt", 232, 12)],
)
def test_real_groups(shared, name, people, groups):
    found = read_groups(shared / "graphs" / name)
    assert (len(found), len(set(found.values()))) == (people, groups)
    assert read_labels(shared / "graphs" / name) == list(found)


def test_display_names_from_a_header_alone_are_refused(tmp_path):
    (path := tmp_path / "staff.csv").write_text("id,name,team\n")
    with pytest.raises(InputError, match="lists nobody"):
        read_names(path, ["name"], None, None)


def test_a_fence_is_nobody_and_a_full_stop_makes_no_group(tmp_path):
    path = saved(tmp_path, "```csv\nname,team\nada,Sales\nbo,Sales.\ncy,Sales\ndi,Acme Inc.\n```\n")
    assert read_labels(path) == ["ada", "bo", "cy", "di"]
    assert list(read_groups(path).values()) == ["Sales"] * 3 + ["Acme Inc."]
    assert read_labels(saved(tmp_path, "```\nAda King\nBo Li\nCy Li\n```")) == NAMES


@pytest.mark.parametrize("text", ["name\n----\nada\nbo\n", "id,team\n-,-\n1,x\n", "ada\nbo\n===\n"])
def test_a_rule_is_nobody(tmp_path, text):
    with pytest.raises(InputError, match="a total or a rule"):
        read_labels(saved(tmp_path, text))


def test_a_first_row_without_a_group_may_be_a_title(tmp_path):
    path = saved(tmp_path, "Spring report,\nada,x\nbo,y\ncy,x\ndi,y\n")
    with pytest.raises(InputError, match="may be a title"):
        read_groups(path)
    assert read_groups(path, known={"Spring report"})["Spring report"] == "(no group)"
