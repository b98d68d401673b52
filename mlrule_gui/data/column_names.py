"""What a column's name suggests about its values."""

import re

from mlrule_gui.data.cells import fold

_ID = re.compile(
    r"(.* )?(id|uid|uuid|guid|identifier|ref|reference|serial|no|nr|number|#)|id .*|.*nummer"
    r"|(row|user|order|item|cust|customer|client|patient|member|account|session|subject|employee|student) ?(id|no|key)"
    r"|key|pk|row|idx|index( level 0)?|column 1|unnamed: 0"  # the last ones are what pandas leaves of an index
)
_PERSON = re.compile(
    r"(customer|client|member|patient|user|respondent|participant|employee|student|person) ?(name|id|no|number)?"
    r"|e ?mail"
)
_WRITER = re.compile(r"(full )?name|(contact|sender|requester|guest|passenger)( name)?|from|(.* )?e ?mail( address)?")
_PERIOD = re.compile(r"(.* )?(year|quarter|month|week|day|period)s?( .*)?")
_DATE = re.compile(r"(?!.*(to|since|until) date)((.* )?(date|dob)|.*datum)( .*)?|day")
_EVENT = re.compile(r"(opened|closed|created|updated)|(.* )?(opened|closed|created|updated) at|.*ed on")
_PAST_ACTION = re.compile(r"(.* )?(opened|closed|created|updated)( .*)?|.*ed (at|on)")
_TIME_OF_DAY = re.compile(r".*(time|hour|hhmm|zeit).*")
_SEQUENCE = re.compile(r"(.* )?(time|timestamp|epoch|seq|sequence|step|tick|batch|invoice|ticket|order|receipt)|t|ts")
_DURATION = re.compile(
    r"(?!(.* )?(start|end|began|ended|at|of day)\b)(.* )?(duration|elapsed|wait|waiting|delay|length|runtime|spent"
    r"|taken|worked|downtime|uptime|overtime|ttl|(run|running|response|handle|handling|hold|talk|lead|cycle|lap|travel"
    r"|resolution|processing|prep|cook|total) time|time (to|in|on))( .*)?|.*dauer"
)
_TEXT = re.compile(
    r"(.* )?(text|title|subject|summary|description|headline|message|comment|note|review|query|question|answer|feedback"
    r"|reason|product|item|article|titel|betreff)s?( name| line)?"
)
_CONTACT = re.compile(
    r"(.* )?(address|addr|street|adresse|anschrift)( line)?( ?\d)?|(.* )?(full|first|last|given|family|sur) ?name|.* by"
    r"|(.* )?(customer|client|member|patient|user|respondent|participant|employee|student|person|passenger|guest"
    r"|contact|author|owner|agent|assignee|reporter|requester|manager|sender|recipient|driver|doctor|teacher|director"
    r"|holder)s?( ?name)?"
)
_LIFE_EVENT = re.compile(r".*(birth|born|geburt|expir).*|(.* )?dob( .*)?")


def named_like_id(name: str) -> bool:
    return _matches(_ID, name)


def named_like_person(name: str) -> bool:
    """Such a column identifies someone even without `id` in its name."""
    return _matches(_PERSON, name)


def named_like_writer(name: str) -> bool:
    """Such a column identifies someone if it holds people, as `name` may. An `agent` or a `director` is a feature."""
    return _matches(_WRITER, name)


def named_like_period(name: str) -> bool:
    """Such as `week no`, which is shared by many rows but identifies nobody."""
    return _matches(_PERIOD, name)


def named_like_date(name: str) -> bool:
    return _matches(_DATE, name)


def named_like_event(name: str) -> bool:
    """Such as `opened` or `shipped on`, but not `jobs created` or `valued at`."""
    return _matches(_EVENT, name)


def named_like_time_of_day(name: str) -> bool:
    return _matches(_TIME_OF_DAY, name)


def named_like_duration(name: str) -> bool:
    return _matches(_DURATION, name)


def named_like_text(name: str) -> bool:
    return _matches(_TEXT, name)


def named_like_contact(name: str) -> bool:
    """Such a column holds people's names or their addresses."""
    return _matches(_CONTACT, name)


def named_like_running_number(name: str) -> bool:
    return any(_matches(pattern, name) for pattern in (_ID, _PERIOD, _DATE, _PAST_ACTION, _SEQUENCE))


def named_like_birth_or_expiry(name: str) -> bool:
    """Such a date describes a row, and does not say when the row arose."""
    return _matches(_LIFE_EVENT, name)


def _matches(pattern: re.Pattern[str], name: str) -> bool:
    """`customerID` and `Customer_id` are both matched as `customer id`."""
    return bool(pattern.fullmatch(fold(re.sub(r"(?<=[a-z])(?=[A-Z#])|[-_]", " ", name))))
