// Wires on the grid. Each node grows as a tree: the pin that is nearest to it is joined next, by
// the cheapest path, which A* finds. Wires of two nodes meet only where they cross at right angles.

#include <algorithm>
#include <queue>

#include "graphics/sketch/board.hpp"

namespace galvo::sketching {
namespace {

// The costs of a path.
constexpr int step_cost = 20;
constexpr int bend_cost = 30;
constexpr int crossing_cost = 100;
constexpr int label_cost = 30;
constexpr int doorstep_cost = 80;  // of the cell in front of another node's pin

/// Of equal paths, the one that bends first wins, so parts in parallel share most of their wire.
int cost_of_bend_after(int cost) { return bend_cost + std::min(cost / step_cost, 9); }

/// A search that has not ended by then is walled in, or its wire would be too long to follow.
constexpr std::size_t most_visits = 20'000;

constexpr std::array<Cell, 4> compass = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

int steps_between(Cell a, Cell b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

/// The pins of one terminal of a part, which are joined within it.
struct Contact {
  const PlacedPart* part;
  std::vector<Pin> pins;
};

class Router {
 public:
  explicit Router(const Board& board) {
    for (const PlacedPart& part : board.parts) add(part, part.place.value_or(Place{}));
  }

  /// Small nodes go first, since they have the fewest ways to go.
  std::vector<Wire> run() {
    std::vector<std::pair<int, std::string>> order;
    for (const auto& [node, contacts] : nodes_) {
      int reach = 0;
      for (const Contact& each : contacts)
        reach = std::max(reach, steps_between(each.pins[0].at, contacts[0].pins[0].at));
      order.emplace_back(reach, node);
    }
    std::ranges::sort(order);
    for (const auto& [_, node] : order) grow(node, nodes_.at(node));
    return std::move(wires_);
  }

 private:
  struct Square {
    bool solid = false;
    int toll = 0;
    std::string doorstep;         // the node whose pin faces it
    std::array<bool, 2> wired{};  // along x, and along y
  };
  /// A cell, and the way of `compass` by which a path has come to it.
  using State = std::pair<Cell, std::size_t>;

  void add(const PlacedPart& part, const Place& place) {
    for (const Cell cell : part.cells(place)) squares_[cell].solid = true;
    for (const Cell cell : part.label_cells(place)) squares_[cell].toll = label_cost;
    std::map<std::size_t, std::vector<Pin>> terminals;
    for (const Pin& pin : part.pins(place)) terminals[pin.terminal].push_back(pin);
    for (const auto& [terminal, pins] : terminals) {
      const std::string& node = part.nodes[terminal];
      if (node == "0" || node.empty()) continue;
      nodes_[node].push_back({&part, pins});
      for (const Pin& pin : pins) squares_[pin.at + pin.way].doorstep = node;
    }
  }

  [[nodiscard]] int steps_to_tree(Cell from) const {
    int least = std::numeric_limits<int>::max();
    for (const Cell cell : tree_) least = std::min(least, steps_between(from, cell));
    return least;
  }

  void grow(const std::string& node, std::vector<Contact> waiting) {
    tree_.clear();
    while (!waiting.empty()) {
      const auto next = tree_.empty()
                            ? waiting.begin()
                            : std::ranges::min_element(waiting, {}, [&](const Contact& each) {
                                return steps_to_tree(each.pins[0].at);
                              });
      if (!tree_.empty()) {
        const std::vector<Cell> path = search(node, next->pins);
        wires_.push_back({node, next->part->name, next->pins[0].terminal,
                          path.empty() ? std::vector{next->pins[0].at} : lay(path)});
      }
      for (const Pin& pin : next->pins) tree_.insert(pin.at);
      waiting.erase(next);
    }
  }

  /// Nothing if a wire may not enter the cell that way.
  [[nodiscard]] std::optional<int> entry_cost(const std::string& node, const State& state) const {
    const auto found = squares_.find(state.first);
    if (found == squares_.end() || tree_.contains(state.first)) return 0;
    const Square& there = found->second;
    if (there.solid || there.wired.at(state.second % 2)) return std::nullopt;
    const bool in_the_way = !there.doorstep.empty() && there.doorstep != node;
    return there.toll + (in_the_way ? doorstep_cost : 0) +
           (there.wired.at(1 - state.second % 2) ? crossing_cost : 0);
  }

  /// Every cell from one of the pins to the tree, or none.
  [[nodiscard]] std::vector<Cell> search(const std::string& node,
                                         const std::vector<Pin>& pins) const {
    const Cell goal =
        std::ranges::min(tree_, {}, [&](Cell cell) { return steps_between(cell, pins[0].at); });
    std::map<State, std::pair<int, State>> best;  // the cost, and the state before
    std::priority_queue<std::tuple<int, int, State>>
        open;  // by the least estimate, and the most done
    const auto offer = [&](const State& state, int cost, const State& before) {
      const auto [known, added] = best.try_emplace(state, cost, before);
      if (!added && known->second.first <= cost) return;
      known->second = {cost, before};
      const int left = tree_.contains(state.first) ? 0 : steps_between(state.first, goal);
      open.emplace(-cost - step_cost * left, cost, state);
    };
    for (const Pin& pin : pins) {
      const State start{pin.at, std::ranges::find(compass, pin.way) - compass.begin()};
      offer(start, 0, start);
    }
    for (std::size_t visits = 0; !open.empty() && visits < most_visits; ++visits) {
      const auto [_, cost, state] = open.top();
      open.pop();
      if (tree_.contains(state.first)) return path_to(state, best);
      for (const std::size_t turn : {0, 1, 3}) {
        const std::size_t way = (state.second + turn) % 4;
        const State next{state.first + compass.at(way), way};
        if (turn != 0 && !may_bend(node, state.first)) continue;
        if (const auto toll = entry_cost(node, next))
          offer(next, cost + step_cost + *toll + (turn == 0 ? 0 : cost_of_bend_after(cost)), state);
      }
    }
    return {};
  }

  /// Not where it crosses a wire, nor where it would shut in the pin of another node.
  [[nodiscard]] bool may_bend(const std::string& node, Cell cell) const {
    const auto found = squares_.find(cell);
    return found == squares_.end() ||
           (!is_wired(cell) && (found->second.solid || found->second.doorstep.empty() ||
                                found->second.doorstep == node));
  }

  [[nodiscard]] bool is_wired(Cell cell) const {
    const auto found = squares_.find(cell);
    return found != squares_.end() && (found->second.wired[0] || found->second.wired[1]);
  }

  static std::vector<Cell> path_to(State state,
                                   const std::map<State, std::pair<int, State>>& best) {
    std::vector<Cell> path = {state.first};
    while (best.at(state).second != state) {
      state = best.at(state).second;
      path.push_back(state.first);
    }
    std::ranges::reverse(path);
    return path;
  }

  /// Adds a path to the tree, and gives its corners. No branch may start where it crosses another.
  std::vector<Cell> lay(const std::vector<Cell>& path) {
    std::vector<Cell> corners = {path.front()};
    for (const Cell cell : path) {
      if (!is_wired(cell)) tree_.insert(cell);
    }
    for (std::size_t k = 1; k < path.size(); ++k) {
      const std::size_t axis = path[k].x == path[k - 1].x ? 1 : 0;
      squares_[path[k]].wired.at(axis) = squares_[path[k - 1]].wired.at(axis) = true;
      if (k + 1 == path.size() || (path[k + 1].x == path[k].x) != (axis == 1))
        corners.push_back(path[k]);
    }
    if (corners.size() == 1) corners.push_back(path.front());
    return corners;
  }

  std::map<Cell, Square> squares_;
  std::map<std::string, std::vector<Contact>> nodes_;
  std::set<Cell> tree_;  // of the node that is being wired
  std::vector<Wire> wires_;
};

}  // namespace

std::vector<Wire> route_wires(const Board& board) { return Router(board).run(); }

}  // namespace galvo::sketching
