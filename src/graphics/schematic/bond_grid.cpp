#include <algorithm>

#include "graphics/schematic/bond_diagram.hpp"

namespace galvo::drawing {
namespace {

using bonds::BondGraph;

bool passes(Point from, Point to, Point cell) {
  return picture::Box{cell.x - 0.45, cell.y - 0.3, cell.x + 0.45, cell.y + 0.3}.meets(from, to);
}

bool cross(Point a, Point b, Point c, Point d) {
  const auto side = [](Point from, Point to, Point at) {
    return (to.x - from.x) * (at.y - from.y) - (to.y - from.y) * (at.x - from.x);
  };
  return side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
}

class Placer {
 public:
  explicit Placer(const BondDiagram& diagram)
      : diagram_(diagram), graph_(diagram.graph), cells_(graph_.vertices.size()) {}

  std::vector<Point> run() {
    if (!diagram_.links.empty()) place_linkage({diagram_.links.begin(), diagram_.links.end()});
    if (diagram_.field) place_field(*diagram_.field);
    for (const bool sources : {true, false}) {
      for (std::size_t k = 0; k < cells_.size(); ++k) {
        if (!cells_[k] && !graph_.vertices[k].bonds.empty() &&
            (!sources || graph_.vertices[k].kind <= bonds::Kind::Sf))
          place_piece(k);
      }
    }
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      if (!cells_[k]) settle(k);
    }
    std::vector<Point> all;
    all.reserve(diagram_.labels.size());
    for (std::size_t k = 0; k < diagram_.labels.size(); ++k)
      all.push_back(cells_[k].value_or(Point{}));
    return all;
  }

 private:
  [[nodiscard]] bool is_leaf(std::size_t k) const { return graph_.vertices[k].bonds.size() == 1; }

  /// The vertex at the tail of a two-port's bond in, or at the head of its bond out.
  [[nodiscard]] std::size_t beside(std::size_t link, bool driving) const {
    const auto& own = graph_.vertices[link].bonds;
    return graph_.bonds[own[(graph_.bonds[own[0]].to == link) == driving ? 0 : 1]].other(link);
  }

  /// The mean of what `value` gives for the links that have `vertex` on that side.
  template <class Value>
  [[nodiscard]] double mean_over(const std::vector<std::size_t>& links, std::size_t vertex,
                                 bool driving, const Value& value) const {
    double sum = 0;
    double count = 0;
    for (const std::size_t link : links) {
      if (beside(link, driving) != vertex) continue;
      sum += value(link);
      ++count;
    }
    return sum / count;
  }

  /// The links that move one thing stand together, in the order of what drives them. The rest then
  /// settle outward.
  void place_linkage(std::vector<std::size_t> links) {
    const auto driver = [&](std::size_t link) { return static_cast<double>(beside(link, true)); };
    std::map<std::size_t, std::tuple<double, std::size_t, double>> keys;
    for (const std::size_t link : links)
      keys[link] = {mean_over(links, beside(link, false), false, driver), beside(link, false),
                    driver(link)};
    std::ranges::stable_sort(links, {}, [&](std::size_t link) { return keys.at(link); });
    for (std::size_t k = 0; k < links.size(); ++k)
      cells_[links[k]] = Point{0, static_cast<double>(k)};
    std::vector<std::size_t> order;
    for (const bool driving : {true, false}) {
      for (const std::size_t link : links) {
        const std::size_t end = beside(link, driving);
        if (cells_[end]) continue;
        Point cell{!driving           ? 1.0
                   : links.size() > 4 ? -2.0
                                      : -1.0,
                   mean_over(links, end, driving,
                             [&](std::size_t each) { return cells_[each].value_or(Point{}).y; })};
        while (!is_free(cell)) cell.y += 0.5;
        cells_[order.emplace_back(end)] = cell;
      }
    }
    spread_from(order, {links.begin(), links.end()});
  }

  /// What drives the field is on its left, with all that hangs on that, and the rest on its right.
  /// Each of its bonds is level, and so is given an end of its own.
  void place_field(std::size_t field) {
    const std::vector<std::size_t> ports = graph_.vertices[field].bonds;
    std::vector<std::size_t> drivers(diagram_.drivers.begin(), diagram_.drivers.end());
    std::set<std::size_t> left = diagram_.drivers;
    left.insert(field);
    gather(drivers, left);
    std::array<std::vector<std::size_t>, 2> sides;
    for (const std::size_t bond : ports) {
      const std::size_t end = graph_.bonds[bond].other(field);
      if (auto& side = sides.at(left.contains(end) ? 0 : 1); std::ranges::count(side, end) == 0)
        side.push_back(end);
    }
    std::vector<std::size_t> order;
    for (const std::size_t side : {0, 1}) {
      const std::vector<double> rows = rows_for(sides.at(side));
      for (std::size_t k = 0; k < rows.size(); ++k)
        cells_[order.emplace_back(sides.at(side)[k])] = Point{side == 0 ? -1.0 : 1.0, rows[k]};
    }
    std::set<std::size_t> ends = place_between(order);
    wall_.include(Point{});
    for (const std::size_t bond : ports) {
      bonds::Bond& own = graph_.bonds[bond];
      cells_.emplace_back(Point{0, cells_[own.other(field)].value_or(Point{}).y});
      wall_.include(cells_.back().value_or(Point{}));
      ends.insert((own.from == field ? own.from : own.to) = graph_.vertices.size());
      graph_.vertices.push_back({bonds::Kind::TF, "", {bond}});
    }
    cells_[field] = wall_.centre();
    wall_ = wall_.grown(0.5);
    spread_from(order, ends);
  }

  /// Puts each two-port that joins neighbours of a column between them, as the gyrators of Euler's
  /// equations are. Gives those that it has placed.
  std::set<std::size_t> place_between(const std::vector<std::size_t>& column) {
    std::set<std::size_t> placed;
    for (std::size_t k = 1; k < column.size(); ++k) {
      const Point middle =
          0.5 * (cells_[column[k - 1]].value_or(Point{}) + cells_[column[k]].value_or(Point{}));
      for (const std::size_t bond : graph_.vertices[column[k]].bonds) {
        const std::size_t next = graph_.bonds[bond].other(column[k]);
        if (next == diagram_.field || graph_.vertices[next].bonds.size() != 2 || middle.x == 0 ||
            !is_free(middle) ||
            (beside(next, true) != column[k - 1] && beside(next, false) != column[k - 1]))
          continue;
        cells_[next] = middle;
        placed.insert(next);
      }
    }
    return placed;
  }

  /// One above another, about row 0. A row is left beside one that has several more bonds.
  [[nodiscard]] std::vector<double> rows_for(const std::vector<std::size_t>& ends) const {
    std::vector<double> rows;
    for (std::size_t k = 0; k < ends.size(); ++k) {
      const auto busy = [&](std::size_t j) { return graph_.vertices[ends[j]].bonds.size() > 2; };
      rows.push_back(k == 0 ? 0 : rows.back() + (busy(k) || busy(k - 1) ? 2 : 1));
    }
    const double middle = rows.empty() ? 0 : std::round(rows.back() / 2);
    for (double& row : rows) row -= middle;
    return rows;
  }

  /// Places all that hangs on some vertices, but for what is `reached` already.
  void spread_from(std::vector<std::size_t> order, std::set<std::size_t> reached) {
    const auto fixed = static_cast<std::ptrdiff_t>(order.size());
    reached.insert(order.begin(), order.end());
    gather(order, reached);
    order.erase(order.begin(), order.begin() + fixed);
    for (const std::size_t k : order) place_outward(k);
    std::erase_if(order, [&](std::size_t k) { return cells_[k].has_value(); });
    settle_all(order);
  }

  /// Puts what carries a chain on in line with its one neighbour so far, away from the links.
  void place_outward(std::size_t vertex) {
    std::vector<Point> near;
    for (const std::size_t bond : graph_.vertices[vertex].bonds) {
      if (const auto& cell = cells_[graph_.bonds[bond].other(vertex)]) near.push_back(*cell);
    }
    if (is_leaf(vertex) || near.size() != 1) return;
    const Point cell = near[0] + Point{near[0].x < 0 ? -1.0 : 1.0, 0};
    if (is_free(cell)) cells_[vertex] = cell;
  }

  [[nodiscard]] bool is_free(Point cell) const {
    return std::ranges::none_of(
        cells_, [&](const auto& other) { return other && (*other - cell).length() < 1; });
  }

  /// Adds to `order` all that hangs together with it, from near to far, and the leaves last.
  void gather(std::vector<std::size_t>& order, std::set<std::size_t>& reached) const {
    const auto given = static_cast<std::ptrdiff_t>(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
      for (const std::size_t bond : graph_.vertices[order[k]].bonds) {
        const std::size_t next = graph_.bonds[bond].other(order[k]);
        if (reached.insert(next).second) order.push_back(next);
      }
    }
    std::stable_partition(order.begin() + given, order.end(),
                          [&](std::size_t k) { return !is_leaf(k); });
  }

  void settle_all(const std::vector<std::size_t>& order) {
    for (int pass = 0; pass < 3; ++pass) {
      for (const std::size_t k : order) settle(k);
    }
  }

  /// All that hangs together with `first` goes below what is there already.
  void place_piece(std::size_t first) {
    std::vector<std::size_t> order = {first};
    std::set<std::size_t> reached = {first};
    gather(order, reached);
    std::vector<std::size_t> spine = {first};
    for (const std::size_t bond : main_path(graph_, first))
      spine.push_back(graph_.bonds[bond].other(spine.back()));
    double row = 0;
    for (const auto& cell : cells_)
      row = std::max(row, cell ? cell->y + (order.size() > 2 ? 3 : 1) : 0);
    // A long chain turns back at the end of each row.
    const std::size_t width =
        spine.size() <= longest_row
            ? longest_row
            : std::max<std::size_t>(
                  12, std::lround(std::sqrt(3.0 * static_cast<double>(spine.size()))));
    for (std::size_t k = 0; k < spine.size(); ++k) {
      const std::size_t line = k / width;
      cells_[spine[k]] =
          Point{static_cast<double>(line % 2 == 0 ? k % width : width - 1 - k % width),
                row + 4 * static_cast<double>(line)};
    }
    std::erase_if(order, [&](std::size_t k) { return cells_[k].has_value(); });
    settle_all(order);
  }

  /// Moves a vertex to the best free cell near its neighbours.
  void settle(std::size_t vertex) {
    cells_[vertex].reset();
    std::vector<Point> near;
    Point centre;
    for (const std::size_t bond : graph_.vertices[vertex].bonds) {
      if (const auto& cell = cells_[graph_.bonds[bond].other(vertex)]) near.push_back(*cell);
    }
    for (const auto& [from, to] :
         graph_.vertices[vertex].bonds.empty() ? diagram_.signals : decltype(diagram_.signals)()) {
      if (const auto& cell = cells_[from == vertex ? to : from];
          cell && (from == vertex || to == vertex))
        near.push_back(*cell);
    }
    for (const Point cell : near) centre = centre + 1 / static_cast<double>(near.size()) * cell;
    double least = INFINITY;
    Point best;
    for (int reach = 0; reach <= 2 || std::isinf(least) || (least > blocked && reach <= 12);
         ++reach) {
      for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; x += std::abs(y) == reach ? 1 : 2 * reach) {
          const Point cell{std::round(centre.x) + x,
                           (near.size() == 1 ? centre.y : std::round(centre.y)) + y};
          if (const double now = cost(vertex, cell, near, least); now < least)
            std::tie(least, best) = std::pair(now, cell);
        }
      }
    }
    cells_[vertex] = best;
  }

  /// It gives up once it is past `enough`.
  [[nodiscard]] double cost(std::size_t vertex, Point cell, const std::vector<Point>& near,
                            double enough) const {
    double sum = 0;
    // Elements go above a 1-junction and below a 0-junction, as series and shunt parts do.
    const auto& own = graph_.vertices[vertex].bonds;
    const bonds::Kind host =
        own.empty() ? bonds::Kind::One : graph_.vertices[graph_.bonds[own[0]].other(vertex)].kind;
    if (wall_.meets(cell, cell)) return INFINITY;
    // A signal's line can bend round what is in its way.
    const double barred = own.empty() ? 1 : blocked;
    for (const Point other : near) {
      const Point step = cell - other;
      if (!wall_.empty() && cell.x * other.x < 0) sum += barred;
      sum += step.length() * step.length() + (step.x < 0 ? 0.02 : 0) + (step.y == 0 ? 0.05 : 0) +
             ((step.y > 0) == (host == bonds::Kind::One) ? 0.01 : 0);
    }
    for (std::size_t k = 0; k < cells_.size() && sum < enough; ++k) {
      const auto& taken = cells_[k];
      if (!taken) continue;
      if ((*taken - cell).length() < 1) return INFINITY;
      for (const Point other : near)
        sum += other != *taken && passes(cell, other, *taken) ? barred : 0;
    }
    for (std::size_t k = 0; k < graph_.bonds.size() && sum < enough; ++k) {
      const auto& from = cells_[graph_.bonds[k].from];
      const auto& to = cells_[graph_.bonds[k].to];
      if (!from || !to) continue;
      if (passes(*from, *to, cell)) sum += blocked;
      for (const Point other : near) sum += cross(cell, other, *from, *to) ? 6 : 0;
    }
    return sum;
  }

  static constexpr std::size_t longest_row = 16;
  static constexpr double blocked = 1e4;  // the cost of a bond through a vertex

  const BondDiagram& diagram_;
  BondGraph graph_;
  picture::Box wall_;  // the cells that the field covers
  std::vector<std::optional<Point>> cells_;
};

}  // namespace

std::vector<Point> place_on_grid(const BondDiagram& diagram) { return Placer(diagram).run(); }

}  // namespace galvo::drawing
