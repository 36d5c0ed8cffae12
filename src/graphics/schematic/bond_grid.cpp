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
  explicit Placer(const BondGraph& graph) : graph_(graph), cells_(graph.vertices.size()) {}

  std::vector<Point> run() {
    for (const bool sources : {true, false}) {
      for (std::size_t k = 0; k < cells_.size(); ++k) {
        if (!cells_[k] && (!sources || graph_.vertices[k].kind <= bonds::Kind::Sf)) place_piece(k);
      }
    }
    std::vector<Point> all;
    all.reserve(cells_.size());
    for (const auto& cell : cells_) all.push_back(cell.value_or(Point{}));
    return all;
  }

 private:
  [[nodiscard]] bool is_leaf(std::size_t k) const { return graph_.vertices[k].bonds.size() == 1; }

  /// All that hangs together with `first` goes below what is there already.
  void place_piece(std::size_t first) {
    std::vector<std::size_t> order = {first};
    std::set<std::size_t> reached = {first};
    for (std::size_t k = 0; k < order.size(); ++k) {
      for (const std::size_t bond : graph_.vertices[order[k]].bonds) {
        const std::size_t next = graph_.bonds[bond].other(order[k]);
        if (reached.insert(next).second) order.push_back(next);
      }
    }
    std::ranges::stable_partition(order, [&](std::size_t k) { return !is_leaf(k) || k == first; });
    std::vector<std::size_t> spine = {first};
    for (const std::size_t bond : main_path(graph_, first))
      spine.push_back(graph_.bonds[bond].other(spine.back()));
    double row = 0;
    for (const auto& cell : cells_) row = std::max(row, cell ? cell->y + 3 : 0);
    for (std::size_t k = 0; k < spine.size(); ++k)
      cells_[spine[k]] = Point{static_cast<double>(k), row};
    std::erase_if(order, [&](std::size_t k) { return cells_[k].has_value(); });
    for (int pass = 0; pass < 3; ++pass) {
      for (const std::size_t k : order) settle(k);
    }
  }

  /// Moves a vertex to the best free cell near its neighbours.
  void settle(std::size_t vertex) {
    cells_[vertex].reset();
    std::vector<Point> near;
    Point centre;
    for (const std::size_t bond : graph_.vertices[vertex].bonds) {
      if (const auto& cell = cells_[graph_.bonds[bond].other(vertex)]) near.push_back(*cell);
    }
    for (const Point cell : near) centre = centre + 1 / static_cast<double>(near.size()) * cell;
    double least = INFINITY;
    Point best;
    for (int reach = 0; reach <= 2 || std::isinf(least) || (least > blocked && reach <= 12);
         ++reach) {
      for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; x += std::abs(y) == reach ? 1 : 2 * reach) {
          const Point cell{std::round(centre.x) + x, std::round(centre.y) + y};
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
    const bonds::Kind host =
        graph_.vertices[graph_.bonds[graph_.vertices[vertex].bonds[0]].other(vertex)].kind;
    for (const Point other : near) {
      const Point step = cell - other;
      sum += step.length() * step.length() + (step.x < 0 ? 0.02 : 0) + (step.y == 0 ? 0.05 : 0) +
             ((step.y > 0) == (host == bonds::Kind::One) ? 0.01 : 0);
    }
    for (std::size_t k = 0; k < cells_.size() && sum < enough; ++k) {
      const auto& taken = cells_[k];
      if (!taken) continue;
      if (*taken == cell) return INFINITY;
      for (const Point other : near)
        sum += other != *taken && passes(cell, other, *taken) ? blocked : 0;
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

  static constexpr double blocked = 1e4;  // the cost of a bond through a vertex

  const BondGraph& graph_;
  std::vector<std::optional<Point>> cells_;
};

}  // namespace

std::vector<Point> place_on_grid(const BondGraph& graph) { return Placer(graph).run(); }

}  // namespace galvo::drawing
