"""Who may use each route. A rule names the least person who may read, and who may write.

Routes are listed under their prefix, with `*` for a parameter and `.` for the prefix itself.
"""

ANYONE = "anonymous", "anonymous"
PARTICIPANTS = "participant", "participant"  # and nobody else
ACCOUNTS = "outsider", "outsider"
MEMBERS = "contributor", "contributor"
REVIEWERS_WRITE = "contributor", "reviewer"
OWNERS_WRITE = "contributor", "owner"
OWNERS = "owner", "owner"
SERVER_OWNER = "first", "first"
STARTER = "starter", "starter"  # the owner started these, and they are private to who did
STARTER_OR_OWNER_WRITES = "contributor", "contributor or owner"  # the contributor started it

_RULES = {
    "": {
        ANYONE: "sign-in forgot-password reset/*/* invitation/* kit/* s/* tasks/*/pictures/*",
        ACCOUNTS: ". sign-out account account/password account/tokens/*/revoke new",
        SERVER_OWNER: "people",
        STARTER: "new/* new/*/*",
        STARTER_OR_OWNER_WRITES: "jobs/* jobs/*/cancel jobs/*/retry",
    },
    "api": {
        ANYONE: ". schema join/*",
        PARTICIPANTS: "work work/leave work/*",
        ACCOUNTS: "projects",
        STARTER_OR_OWNER_WRITES: "jobs/* jobs/*/cancel jobs/*/retry",
    },
    "p/*": {
        MEMBERS: """. settings jobs leaderboard crowd crowd/round-buttons
            data data/* data/*/pictures/* data/*/description data/*/feature exports/*.*""",
        REVIEWERS_WRITE: "data/*/availability",
        OWNERS_WRITE: "data/related data/versions",
        OWNERS: """settings/describe settings/delete members/* invitations invitations/*
            leaderboard/metric crowd/new data/positive data/related/* data/versions/*
            data/related/remove""",
    },
    "p/*/features": {
        MEMBERS: """. new upload try try/* review log * */comments */scores
            suggestions suggestions/search suggestions/submit""",
        REVIEWERS_WRITE: "*/decision review/retirements",
    },
    "p/*/crowd/*": {
        OWNERS_WRITE: ". live board rounds/* questions/* results items/*/picture exports/*.csv",
        OWNERS: """settings status stage tally delete preview items/*/hide people people/*
            results/analyse rounds rounds/*/sort rounds/*/move rounds/*/clusters
            rounds/*/clusters/* rounds/*/imports rounds/*/imports/removals
            rounds/*/naming questions questions/*/change questions/*/reword questions/*/gold/*""",
    },
    "p/*/workbench": {
        MEMBERS: """. effects/* effects/*/expectation effects/*/reversed examples examples/*
            selection.csv scout quality vocabulary vocabulary/features/*/readability
            vocabulary/features/*/opinion relations relations/importance relations/elimination
            relations/components relations/clusters relations/groups relations/prunings""",
        OWNERS_WRITE: "vocabulary/dictionary",
        OWNERS: "vocabulary/concepts vocabulary/columns/* vocabulary/features/*",
    },
    "p/*/releases": {
        MEMBERS: ". compare * */folder.zip */report.html */predict",
        REVIEWERS_WRITE: "new",
        STARTER: "*/batches/* */batches/*/predictions.*",
    },
    "api/projects/*/releases": {
        MEMBERS: "* */folder.zip */report.html */since/* */predict */batches",
        REVIEWERS_WRITE: ".",
        STARTER: "*/batches/* */batches/*/predictions.*",
    },
    "api/projects/*": {
        MEMBERS: """members jobs rows columns columns/*/description columns/*/feature dry-runs
            review log leaderboard leaderboard/growth contributors vocabulary exports/*.*
            suggestions suggestions/search suggestions/submit batches
            features features/upload features/* features/*/comments features/*/scores
            features/*/opinion relations/correlation relations/importance relations/elimination
            relations/components relations/clusters relations/groups relations/prunings""",
        REVIEWERS_WRITE: """columns/*/availability features/*/decision leaderboard/refresh
            review/retirements""",
        OWNERS_WRITE: """. studies dictionary dictionary/* concepts features/*/wording
            related-tables versions""",
        OWNERS: "members/* invitations invitations/* leaderboard/metric positive-class",
    },
    "api/projects/*/studies/*": {
        OWNERS_WRITE: """. rounds rounds/*/board questions questions/* results items/*/picture
            exports/*.csv""",
        OWNERS: """settings link status stage preview tally reports reports/* people people/*
            rounds/*/sorting rounds/*/moves rounds/*/clusters rounds/*/clusters/*
            rounds/*/imports rounds/*/imports/removals
            rounds/*/clusters/*/merge rounds/*/naming questions/*/versions questions/*/gold/*""",
    },
    "api/projects/*/workbench": {
        MEMBERS: """effects effects/* effects/*/with/* effects/*/expectation examples examples/*
            examples/*/what-if selection.csv scout quality shap""",
    },
}
RULES = {
    f"{prefix}/{route}".strip("/."): rule
    for prefix, rules in _RULES.items()
    for rule, routes in rules.items()
    for route in routes.split()
}

_RANKS = ["anonymous", "participant", "outsider", "contributor", "reviewer", "owner"]
_EXACTLY = {
    "participant": {"participant"},
    "first": set(),
    "starter": {"owner"},
    "contributor or owner": {"contributor", "owner"},
}
PEOPLE = tuple(_RANKS)


def admitted(rule, method):
    least = rule[method != "GET"]
    return _EXACTLY[least] if least in _EXACTLY else set(_RANKS[_RANKS.index(least) :])
