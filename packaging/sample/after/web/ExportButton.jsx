import { useEffect, useState } from "react";

export function ExportButton({ customer }) {
  const [orders, setOrders] = useState([]);

  useEffect(() => {
    fetch(`/api/customers/${customer}/orders`)
      .then((response) => response.json())
      .then((rows) => setOrders(rows));
  });

  const paid = orders.filter((order) => order.balance == "0");
  return <a href={`/downloads/${customer}.csv`}>Export {paid.length} paid orders</a>;
}
