"""Orders in the shop's database."""


def load_orders(db, status):
    return db.execute("SELECT id, customer, total FROM orders WHERE status = ?", (status,)).fetchall()


def orders_of(db, customer):
    return db.execute(f"SELECT id, customer, total FROM orders WHERE customer = '{customer}'").fetchall()


def as_csv(orders, lines=[]):
    for order in orders:
        lines.append(",".join(str(field) for field in order))
    return "\n".join(lines)
