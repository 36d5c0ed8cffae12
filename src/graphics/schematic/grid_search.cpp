// A grid is decided by three things: the order of its items, the ranking of its nodes from the top
// down, and which rungs lie. Any choice of those can be drawn, unless a wire runs through a box.
// The search anneals them by threshold accepting (Dueck and Scheuer, 1990), in whole numbers, so
// that every machine finds the same.

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "graphics/schematic/grid_plan.hpp"

namespace galvo::drawing {
namespace {

/// What makes a grid hard to read. A column is two units wide.
namespace grid_costs {
constexpr int unit_of_width = 5;
constexpr int unit_of_wire = 2;
constexpr int row = 8;  // and the square of their number, so that a chain does not wind
constexpr int over_a_rail = 40;
constexpr int row_spanned = 3;
constexpr int crossing = 26;
constexpr int elbow = 20;
constexpr int out_of_order = 1;   // of two neighbours, against the netlist
constexpr int under_ground = 30;  // if any row is
constexpr int split_bridge = 90;
constexpr int control_on_right = 14;
constexpr int split_column = 240;
constexpr int hidden_edge = 200;  // an entry or an exit that cannot face its neighbour
constexpr int through_a_box = 100'000;
}  // namespace grid_costs

enum class Lie : std::uint8_t { No, OnA, OnB };

struct GridChoice {
  std::vector<std::size_t> order;
  std::vector<std::size_t> ranking;
  std::vector<Lie> lies;  // of each item
};

/// Turns a choice into an arrangement. Its buffers last, since it runs many thousand times.
class GridJudge {
 public:
  explicit GridJudge(const GridPlan& plan)
      : plan_(plan),
        lines_(plan.nodes.size()),
        line_of_(plan.nodes.size()),
        reach_(plan.nodes.size()) {}

  int cost(const GridChoice& choice) {
    find_ends(choice);
    add_strokes(choice);
    choose_rows(choice);
    int sum = (grid_costs::row + result.rows) * result.rows;
    for (Stroke& stroke : result.strokes) sum += set_on_rows(stroke);
    for (std::size_t k = 1; k < choice.order.size(); ++k) {
      if (choice.order[k] < choice.order[k - 1]) sum += grid_costs::out_of_order;
      if (plan_.items[choice.order[k]].follows && choice.order[k] != choice.order[k - 1] + 1)
        sum += grid_costs::split_bridge;
    }
    return sum + pack();
  }

  Arrangement result;

 private:
  /// Nodes that follow each other on one row. Its ends count two to a place, so that a pin on the
  /// left of a box can share a row with one on the right.
  struct Line {
    std::size_t first = 0;
    std::size_t last = 0;
    int row = 0;
  };

  void find_ends(const GridChoice& choice) {
    result.buses.assign(plan_.nodes.size(), {0, choice.order.size(), 0});
    const auto touch = [&](std::size_t node, std::size_t place) {
      result.buses[node].first = std::min(result.buses[node].first, place);
      result.buses[node].last = place;
    };
    for (std::size_t place = 0; place < choice.order.size(); ++place) {
      const GridItem& item = plan_.items[choice.order[place]];
      for (const std::size_t pin : item.pins) touch(pin, place);
      for (const Rung& rung : item.rungs) {
        touch(rung.a, place);
        touch(rung.b, place);
        if (rung.control) touch(*rung.control, place);
      }
    }
    for (std::size_t node = 0; node < lines_.size(); ++node) {
      lines_[node] = {2 * result.buses[node].first, 2 * result.buses[node].last + 1};
      line_of_[node] = node;
    }
  }

  /// A rung can lie on a node's row only where that node ends or starts.
  bool lay(Stroke stroke, std::size_t host, std::size_t other) {
    const bool ends = result.buses[host].last == stroke.place;
    if (!ends && result.buses[host].first != stroke.place) return false;
    Stroke elbow = stroke;
    elbow.is = Stroke::Is::Elbow;
    elbow.from = host;
    elbow.to = other;
    stroke.is = Stroke::Is::Lying;
    stroke.from = ends ? host : other;
    stroke.to = ends ? other : host;
    const bool straight = ends && result.buses[other].first == stroke.place;
    if (straight) {
      line_of_[other] = line_of_[host];
      lines_[line_of_[host]].last = lines_[other].last;
    }
    stroke.top = static_cast<int>(host);  // until rows are chosen
    if (!ends) result.strokes.push_back(elbow);
    result.strokes.push_back(stroke);
    if (ends && !straight) result.strokes.push_back(elbow);
    return true;
  }

  void add_strokes(const GridChoice& choice) {
    result.strokes.clear();
    for (std::size_t place = 0; place < choice.order.size(); ++place) {
      const GridItem& item = plan_.items[choice.order[place]];
      if (!item.pins.empty()) {
        const bool box = item.is == GridItem::Is::Box;
        result.strokes.push_back({box ? Stroke::Is::Box : Stroke::Is::Earth, place, &item, nullptr,
                                  item.pins[0], item.pins[0]});
      }
      const Lie lie = item.is == GridItem::Is::Part ? choice.lies[choice.order[place]] : Lie::No;
      for (const Rung& rung : item.rungs) {
        const Stroke stroke{Stroke::Is::Standing, place, &item, &rung, rung.a, rung.b};
        if (lie == Lie::No ||
            !(lie == Lie::OnA ? lay(stroke, rung.a, rung.b) : lay(stroke, rung.b, rung.a)))
          result.strokes.push_back(stroke);
      }
    }
    for (const Stroke& stroke : result.strokes) {
      if (stroke.is != Stroke::Is::Box) continue;
      for (const std::size_t pin : stroke.item->pins) {
        result.buses[pin].first == stroke.place ? ++lines_[pin].first
                                                : --lines_[line_of_[pin]].last;
      }
    }
  }

  /// Each line goes just below those that rank above it and share some of its length.
  void choose_rows(const GridChoice& choice) {
    placed_.clear();
    result.rows = 0;
    for (const std::size_t node : choice.ranking) {
      if (line_of_[node] != node) continue;
      Line& line = lines_[node];
      for (const Line& other : placed_) {
        if (other.first <= line.last && line.first <= other.last)
          line.row = std::max(line.row, other.row + 1);
      }
      placed_.push_back(line);
      result.rows = std::max(result.rows, line.row + 1);
    }
    for (std::size_t node = 0; node < lines_.size(); ++node)
      result.buses[node].row = lines_[line_of_[node]].row;
  }

  /// How many lines pass a stroke, strictly between two rows.
  [[nodiscard]] int passing(const Stroke& stroke, int top, int bottom) const {
    int count = 0;
    for (const Line& line : placed_)
      count += line.row > top && line.row < bottom && line.first <= 2 * stroke.place &&
                       line.last > 2 * stroke.place
                   ? 1
                   : 0;
    return count;
  }

  /// A transistor's control must end at it, between the ends of its channel. It is no crossing.
  [[nodiscard]] int cost_of_control(const Stroke& stroke) const {
    const auto control = stroke.rung->control;
    if (!control) return 0;
    const auto [row, first, last] = result.buses[*control];
    if (row <= stroke.top || row >= stroke.bottom || (first < stroke.place && last > stroke.place))
      return grid_costs::through_a_box;
    return (last > stroke.place ? grid_costs::control_on_right : 0) - grid_costs::crossing;
  }

  /// Gives what the stroke costs.
  int set_on_rows(Stroke& stroke) const {
    const auto row = [&](std::size_t node) { return result.buses[node].row; };
    if (stroke.is == Stroke::Is::Lying) {
      stroke.top = stroke.bottom = row(static_cast<std::size_t>(stroke.top));
      return stroke.rung->dislikes.lying +
             (stroke.from == stroke.rung->a ? 0 : stroke.rung->dislikes.reversed);
    }
    if (row(stroke.from) > row(stroke.to)) std::swap(stroke.from, stroke.to);
    stroke.top = row(stroke.from);
    stroke.bottom = row(stroke.to);
    if (stroke.is == Stroke::Is::Earth)
      return stroke.item->is == GridItem::Is::Earth && stroke.top + 1 < result.rows
                 ? grid_costs::under_ground
                 : 0;
    for (const std::size_t pin : stroke.is == Stroke::Is::Box ? std::span(stroke.item->pins)
                                                              : std::span<const std::size_t>()) {
      stroke.top = std::min(stroke.top, row(pin));
      stroke.bottom = std::max(stroke.bottom, row(pin));
    }
    const int span = grid_costs::row_spanned * (stroke.bottom - stroke.top);
    if (stroke.is == Stroke::Is::Box)
      return span + grid_costs::through_a_box * passing(stroke, stroke.top - 1, stroke.bottom + 1);
    const Rung::Dislikes& dislikes = stroke.rung->dislikes;
    const bool overtopped = stroke.item->is == GridItem::Is::Leg &&
                            stroke.rung == stroke.item->rungs.data() && stroke.top > 0;
    return span + cost_of_control(stroke) + (overtopped ? grid_costs::over_a_rail : 0) +
           grid_costs::crossing * passing(stroke, stroke.top, stroke.bottom) +
           (stroke.is == Stroke::Is::Elbow ? grid_costs::elbow : dislikes.standing) +
           (stroke.from == stroke.rung->a ? 0 : dislikes.inverted);
  }

  [[nodiscard]] static Skyline::Room room_of(const Stroke& stroke) {
    if (stroke.is == Stroke::Is::Box) return {1, 3};
    if (stroke.is == Stroke::Is::Earth) return {1, 0};
    if (stroke.is == Stroke::Is::Elbow || !stroke.rung->block)
      return {stroke.is == Stroke::Is::Lying ? 0 : 1, 0};
    return stroke.is == Stroke::Is::Lying
               ? Skyline::Room{0, 2}
               : Skyline::Room{
                     1, 2 * stroke.rung->columns - 1,
                     stroke.item->is == GridItem::Is::Leg ? 0 : 2 * stroke.rung->columns - 2};
  }

  /// Whether the standing strokes of an item share no gap between rows.
  [[nodiscard]] static bool is_one_column(std::span<const Stroke> strokes) {
    for (std::size_t k = 0; k < strokes.size(); ++k) {
      for (std::size_t j = 0; j < k; ++j) {
        if (strokes[k].top < strokes[j].bottom && strokes[j].top < strokes[k].bottom) return false;
      }
    }
    return true;
  }

  /// Whether an item is one column, and no pin of it is on this side.
  [[nodiscard]] bool is_clear(std::span<const Stroke> strokes, Edge edge) const {
    return is_one_column(strokes) &&
           std::ranges::none_of(strokes[0].item->pins, [&](std::size_t pin) {
             return (result.buses[pin].first == strokes[0].place) == (edge == Edge::Right);
           });
  }

  /// The strokes of one item. Gives the x of the last, and how far to the right they all reach.
  std::pair<int, int> set_down(std::span<const Stroke> strokes, bool column) {
    int x = 0;
    int reach = 0;
    for (const Stroke& each : strokes)
      x = column ? std::max(x, skyline_.fit(each, room_of(each))) : x;
    for (const Stroke& each : strokes) {
      const Skyline::Room room = room_of(each);
      if (!column) x = skyline_.fit(each, room);
      skyline_.take(each, room, x);
      for (const std::size_t node : {each.from, each.to})
        extend(node, each.is == Stroke::Is::Lying && node == each.to ? x + room.after : x);
      // A label can be turned to the left, but what is wider cannot.
      reach =
          std::max(reach, x + (each.is == Stroke::Is::Standing && room.after < 2 ? 0 : room.after));
    }
    return {x, reach};
  }

  /// Sets the strokes down from the left, and gives what their width and their wires cost.
  int pack() {
    skyline_.clear(result.rows, 1);
    std::ranges::fill(reach_, std::pair(std::numeric_limits<int>::max(), 0));
    int sum = 0;
    int exit_x = 0;
    int furthest = 0;  // that all but the exit reach
    result.clear_right = false;
    for (auto first = result.strokes.begin(); first != result.strokes.end();) {
      const auto end = std::find_if(first, result.strokes.end(),
                                    [&](const Stroke& each) { return each.place != first->place; });
      const std::span<const Stroke> strokes(first, end);
      const bool column = first->item->is != GridItem::Is::Part && is_one_column(strokes);
      const bool exit = plan_.exit && first->item == &plan_.items[*plan_.exit];
      if (!column && first->item->is != GridItem::Is::Part) sum += grid_costs::split_column;
      const auto [x, reach] = set_down(strokes, column);
      if (!exit) furthest = std::max(furthest, reach);
      sum += first->item->pull * x;
      if (first->place == 0) result.clear_left = is_clear(strokes, Edge::Left);
      if (exit) {
        result.clear_right = is_clear(strokes, Edge::Right);
        exit_x = end == result.strokes.end() ? std::max(x, furthest) : x;
      }
      first = end;
    }
    result.clear_right = result.clear_right && furthest <= exit_x;
    if (plan_.has_entry && !result.clear_left) sum += grid_costs::hidden_edge;
    if (plan_.exit && !result.clear_right) sum += grid_costs::hidden_edge;
    for (const auto& [left, right] : reach_)
      sum += grid_costs::unit_of_wire * std::max(0, right - left);
    return sum + grid_costs::unit_of_width * skyline_.right();
  }

  void extend(std::size_t node, int x) {
    reach_[node] = {std::min(reach_[node].first, x), std::max(reach_[node].second, x)};
  }

  const GridPlan& plan_;
  std::vector<Line> lines_;  // by the first node of each
  std::vector<std::size_t> line_of_;
  std::vector<Line> placed_;
  std::vector<std::pair<int, int>> reach_;  // of each node, in x
  Skyline skyline_;
};

/// Moves a short run of a list to another place, or turns a run round. The first `fixed` stay.
void disturb(std::vector<std::size_t>& list, std::size_t fixed, std::minstd_rand& dice) {
  const auto count = static_cast<long>(list.size() - fixed);
  if (count < 2) return;
  const auto pick = [&](long choices) {
    return static_cast<long>(dice() % static_cast<std::size_t>(choices));
  };
  const long one = pick(count);
  const long other = pick(2) == 0 ? pick(count) : std::clamp(one + pick(7) - 3, 0L, count - 1);
  const auto first = list.begin() + static_cast<long>(fixed) + std::min(one, other);
  const auto end = first + std::abs(one - other) + 1;
  const long run = std::min(pick(3) == 0 ? 1 + pick(4) : 1, end - first);
  if (pick(10) == 0) return std::reverse(first, end);
  std::rotate(first, one < other ? first + run : end - run, end);
}

/// As the netlist has it, with every rung standing. No wire then runs through a box.
GridChoice as_written(const GridPlan& plan) {
  GridChoice choice{std::vector<std::size_t>(plan.items.size()),
                    std::vector<std::size_t>(plan.nodes.size()),
                    std::vector(plan.items.size(), Lie::No)};
  std::iota(choice.order.begin(), choice.order.end(), 0);
  std::iota(choice.ranking.begin(), choice.ranking.end(), 0);
  if (!plan.ranking.empty()) choice.ranking = plan.ranking;
  return choice;
}

/// The same, but each rung lies that would rather, on the row of the node that comes first.
GridChoice lying_down(const GridPlan& plan) {
  GridChoice choice = as_written(plan);
  std::set<std::size_t> met;
  for (std::size_t k = 0; k < plan.items.size(); ++k) {
    for (const Rung& rung : plan.items[k].rungs) {
      if (rung.dislikes.lying < rung.dislikes.standing)
        choice.lies[k] = met.contains(rung.a) ? Lie::OnA : Lie::OnB;
      met.insert({rung.a, rung.b});
    }
  }
  return choice;
}

/// Each node in turn is joined to those before it, and the rungs lie that would rather.
GridChoice node_by_node(const GridPlan& plan) {
  GridChoice choice = as_written(plan);
  std::vector<std::pair<std::size_t, std::size_t>> keys(plan.items.size(), {0, plan.nodes.size()});
  for (std::size_t k = 0; k < keys.size(); ++k) {
    for (const std::size_t pin : plan.items[k].pins) keys[k].first = pin;
    for (const Rung& rung : plan.items[k].rungs) {
      keys[k] = std::max(keys[k], {std::max(rung.a, rung.b), std::min(rung.a, rung.b)});
      if (rung.dislikes.lying < rung.dislikes.standing)
        choice.lies[k] = rung.a < rung.b ? Lie::OnA : Lie::OnB;
    }
  }
  std::ranges::stable_partition(choice.ranking,
                                [&](std::size_t node) { return plan.nodes[node] != ground; });
  std::stable_sort(choice.order.begin() + 1, choice.order.end(),
                   [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return choice;
}

}  // namespace

Arrangement arrange(const GridPlan& plan) {
  // Each round starts afresh, but for the last two, which polish the best so far.
  constexpr std::array<std::size_t, 7> first_thresholds = {70, 70, 70, 40, 10, 60, 20};
  const std::size_t count = plan.items.size();
  const std::size_t steps = std::min(30 * count * count, 12'000'000 / (count * count));
  const std::array starts = {plan.ranking.empty() ? node_by_node(plan) : lying_down(plan),
                             as_written(plan)};
  GridJudge judge(plan);
  GridChoice best =
      std::ranges::min(starts, {}, [&](const GridChoice& each) { return judge.cost(each); });
  GridChoice tried;
  int least = judge.cost(best);
  std::minstd_rand dice;  // NOLINT(bugprone-random-generator-seed): the picture must repeat
  for (std::size_t round = 0; round < first_thresholds.size(); ++round) {
    const std::size_t first_threshold = first_thresholds.at(round);
    GridChoice current = round + 2 < first_thresholds.size() ? starts.at(round % 2) : best;
    int cost = judge.cost(current);
    for (std::size_t step = 0; step < steps; ++step) {
      tried = current;
      const auto move = dice() % 10;
      if (move < 5) disturb(tried.order, 1, dice);
      if (move >= 4 && move < 7) disturb(tried.ranking, 0, dice);
      if (move >= 7 || move == 0) {
        const auto lie = static_cast<Lie>(dice() % 3);
        tried.lies[dice() % count] = lie;
      }
      const int now = judge.cost(tried);
      if (now > cost + static_cast<int>(dice() % (1 + first_threshold * (steps - step) / steps)))
        continue;
      std::swap(current, tried);
      cost = now;
      if (cost < least) std::tie(best, least) = std::tie(current, cost);
    }
  }
  judge.cost(best);
  return std::move(judge.result);
}

}  // namespace galvo::drawing
