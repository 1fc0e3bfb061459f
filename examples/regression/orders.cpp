// A small program to profile: it reads orders, finds their customers, and adds up what they owe.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

struct Order {
  long customer;
  long cents;
};

[[gnu::noinline]] std::vector<Order> read_orders(long count) {
  std::vector<Order> orders;
  for (long row = 0; row < count; ++row) {
    const std::string line = std::to_string(row * 7919 % 1500) + "," + std::to_string(row % 9973);
    orders.push_back({std::stol(line), std::stol(line.substr(line.find(',') + 1))});
  }
  return orders;
}

[[gnu::noinline]] std::vector<long> list_customers(const std::vector<Order>& orders) {
  std::vector<long> customers;
  for (const Order& order : orders) {
    const auto place = std::lower_bound(customers.begin(), customers.end(), order.customer);
    if (place == customers.end() || *place != order.customer) {
      customers.insert(place, order.customer);
    }
  }
  return customers;
}

[[gnu::noinline]] long median_cents(std::vector<Order> orders) {
  std::sort(orders.begin(), orders.end(), [](Order a, Order b) { return a.cents < b.cents; });
  return orders[orders.size() / 2].cents;
}

int main() {
  const std::vector<Order> orders = read_orders(1'000'000);
  const std::vector<long> customers = list_customers(orders);
  std::printf("%zu customers, median %ld cents\n", customers.size(), median_cents(orders));
}
