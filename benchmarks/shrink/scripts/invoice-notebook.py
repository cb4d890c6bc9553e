# /// script
# dependencies = ["jinja2", "python-dateutil", "humanize"]
#
# [tool.repro]
# title = "Some reminders cannot be rendered"
# subject = "jinja2"
# reported = "3.0.1"
# releases = ">=3.0.1,<=3.0.3"
#
# [[tool.repro.symptom]]
# raises = "UndefinedError"
# match = "'tags' is undefined"
# ///
# In[1]:
import datetime
import itertools
import random
import re
from collections import Counter
from decimal import Decimal

import humanize
from dateutil.relativedelta import relativedelta
from jinja2 import DictLoader, Environment, select_autoescape

random.seed(2021)
TODAY = datetime.date(2021, 6, 1)
VAT = Decimal("0.21")

# In[2]:
first_names = ["Ada", "Bo", "Cy", "Dee", "Eli", "Flo"]
towns = ["Ashby", "Brook", "Colne", "Dover"]
products = {
    "desk": Decimal("240.00"),
    "chair": Decimal("85.50"),
    "lamp": Decimal("19.99"),
    "shelf": Decimal("64.00"),
}
customers = []
for number, (name, town) in enumerate(itertools.product(first_names, towns)):
    customer = {"id": number, "name": name, "town": town}
    if random.random() < 0.9:
        customer["tags"] = random.sample(["vip", "trade", "late", "new"], 2)
    customers.append(customer)
print(len(customers), "customers")

# In[3]:
invoices = []
for customer in customers:
    lines = []
    for product in random.sample(sorted(products), random.randint(1, 3)):
        count = random.randint(1, 5)
        lines.append({"product": product, "count": count, "price": products[product] * count})
    issued = TODAY - relativedelta(days=random.randint(5, 120))
    net = sum(line["price"] for line in lines)
    invoices.append(
        {
            "customer": customer,
            "lines": lines,
            "due": issued + relativedelta(months=1),
            "total": (net * (1 + VAT)).quantize(Decimal("0.01")),
        }
    )

# In[4]:
revenue = Counter()
for invoice in invoices:
    revenue[invoice["customer"]["town"]] += invoice["total"]
for town, amount in revenue.most_common():
    print(f"{town:10} {humanize.intcomma(amount):>12}")
best_town = revenue.most_common(1)[0][0]
sold = Counter()
for invoice in invoices:
    for line in invoice["lines"]:
        sold[line["product"]] += line["count"]
print("best town:", best_town, "best product:", sold.most_common(1))

# In[5]:
ages = {"current": 0, "a month": 0, "older": 0}
for invoice in invoices:
    late_by = (TODAY - invoice["due"]).days
    if late_by <= 0:
        ages["current"] += 1
    elif late_by <= 30:
        ages["a month"] += 1
    else:
        ages["older"] += 1
print(ages)
assert sum(ages.values()) == len(invoices)

# In[6]:
BASE = """Furniture and Co.
{% block body %}{% endblock %}
This letter was written on {{ today }}.
"""
REMINDER = """{% extends "base.txt" %}
{% block body %}
Dear {{ name }} of {{ town }},
Your invoice of {{ total | money }} was due {{ due | ago }}.
{% for line in lines %}- {{ line.count }} x {{ line.product }}{% endfor %}
{{ "Take your time." if "vip" in tags else "Please pay this week." }}
{% endblock %}
"""


def money(amount):
    return "EUR " + humanize.intcomma(amount)


def ago(day):
    return humanize.naturaldelta(TODAY - day) + " ago"


loader = DictLoader({"base.txt": BASE, "reminder.txt": REMINDER})
environment = Environment(
    loader=loader,
    autoescape=select_autoescape(["html"]),
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.filters["money"] = money
environment.filters["ago"] = ago
environment.globals["today"] = TODAY.isoformat()
template = environment.get_template("reminder.txt")

# In[7]:
letters = {}
for invoice in invoices:
    context = dict(invoice["customer"], total=invoice["total"], due=invoice["due"], lines=invoice["lines"])
    text = template.render(context)
    text = re.sub(r"\n{3,}", "\n\n", text)
    letters[invoice["customer"]["id"]] = text

# In[8]:
longest = max(letters.values(), key=len)
print(longest)
words = Counter(word.lower() for text in letters.values() for word in re.findall(r"\w+", text))
print(words.most_common(5))
assert all("Dear" in text for text in letters.values()), "a letter has no greeting"
