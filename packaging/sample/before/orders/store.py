"""Orders in the shop's database."""


def load_orders(db, status):
    return db.execute("SELECT id, customer, total FROM orders WHERE status = ?", (status,)).fetchall()
