// The items of a grid, and the conventions by which they are placed.

#include "graphics/schematic/grid_plan.hpp"

#include <algorithm>

#include "graphics/schematic/stage.hpp"

namespace galvo::drawing {
namespace {

constexpr int unreadable = 400;

/// Two valves in series between the rails of a converter.
struct Leg {
  NodeId top = 0;
  NodeId middle = 0;
  NodeId bottom = 0;
  std::size_t upper = 0;  // its blocks
  std::size_t lower = 0;
};

class GridPlanner {
 public:
  GridPlanner(const Sheet& sheet, const Subnetwork& subnetwork)
      : leads_(sheet.leads), subnetwork_(subnetwork) {
    first_ = subnetwork.entry.empty() ? std::vector{subnetwork.leads[0]} : subnetwork.entry;
    if (first_ == subnetwork.exit ||
        (subnetwork.entry.empty() && !leads_[first_[0]].type->is_source()))
      first_.clear();
    for (const std::size_t k : subnetwork.leads) {
      if (leads_[k].pins.empty() &&
          std::ranges::count(first_, k) + std::ranges::count(subnetwork.exit, k) == 0)
        blocks_.push_back(single(k));
    }
    reduce(blocks_, kept_nodes());
    find_legs();
    find_cascade();
  }

  [[nodiscard]] bool has_legs() const { return !legs_.empty(); }

  GridPlan run() {
    plan_.has_entry = !subnetwork_.entry.empty();
    if (!first_.empty()) add_stack(first_);
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      if (!legs_.empty() && legs_[0].upper == k) add_legs();
      if (std::ranges::any_of(legs_,
                              [&](const Leg& each) { return each.upper == k || each.lower == k; }))
        continue;
      GridItem& item = plan_.items.emplace_back(GridItem::Is::Part, std::vector{rung(blocks_[k])});
      // All of a supply goes before its bridge: each phase, and what is across the source.
      const Lead& driver = leads_[subnetwork_.leads[0]];
      if (!legs_.empty() && (leads_[blocks_[k].leads()[0]].type->is_source() ||
                             (blocks_[k].touches(driver.a) && blocks_[k].touches(driver.b))))
        item.pull = 16;
      // So do the lines of a rectifier, even if they then cross its legs.
      if (is_in_phase(blocks_[k]) && find(blocks_[legs_[0].upper], is_switch) == nullptr)
        item.pull = 30;
    }
    for (const std::size_t k : subnetwork_.leads) {
      if (!leads_[k].pins.empty() &&
          std::ranges::count(first_, k) + std::ranges::count(subnetwork_.exit, k) == 0)
        add_box(k);
    }
    if (!subnetwork_.exit.empty()) {
      plan_.exit = plan_.items.size();
      add_stack(subnetwork_.exit);
    }
    if (places_.contains(ground)) plan_.items.push_back({GridItem::Is::Earth, {}, {node(ground)}});
    return std::move(plan_);
  }

 private:
  [[nodiscard]] Block single(std::size_t k) const {
    return {leads_[k].a, leads_[k].b, Block::Kind::Single, k};
  }

  template <class Test>
  [[nodiscard]] const Lead* find(const Block& block, const Test& test) const {
    for (const std::size_t k : block.leads()) {
      if (test(leads_[k])) return &leads_[k];
    }
    return nullptr;
  }
  static bool is_switch(const Lead& lead) { return lead.type->glyph == Glyph::Switch; }
  static bool is_diode(const Lead& lead) {
    return lead.type->glyph == Glyph::Diode || lead.type->glyph == Glyph::CheckValve;
  }

  /// All but those between a resistor and a capacitor alone, which stay together as a snubber does.
  [[nodiscard]] std::set<NodeId> kept_nodes() const {
    std::map<NodeId, std::multiset<Glyph>> met;
    for (const std::size_t k : subnetwork_.leads) {
      for (const NodeId end : {leads_[k].a, leads_[k].b}) met[end].insert(leads_[k].type->glyph);
      for (const Lead::Pin& pin : leads_[k].pins) met[pin.node].insert(Glyph::Box);
    }
    std::set<NodeId> kept = {ground};
    for (const auto& [node, glyphs] : met) {
      if (glyphs != std::multiset{Glyph::Resistor, Glyph::Capacitor}) kept.insert(node);
    }
    return kept;
  }

  /// Positive if an arm should be above the middle, since its diode points away from that.
  [[nodiscard]] int rise(const Block& arm, NodeId middle) const {
    if (const Lead* diode = find(arm, is_diode)) return diode->a == middle ? 2 : -2;
    const NodeId end = arm.from == middle ? arm.to : arm.from;
    const Lead& driver = leads_[subnetwork_.leads[0]];
    return end == ground || end == driver.b ? -1 : end == driver.a ? 1 : 0;
  }

  /// Whether a source or a capacitor holds the rails apart.
  [[nodiscard]] bool is_supplied(const Leg& leg) const {
    std::set<NodeId> held;
    for (const std::size_t k : subnetwork_.leads) {
      const Lead& lead = leads_[k];
      if (lead.type->is(Behaviour::AcrossSource)) held.insert({lead.a, lead.b});
      if (lead.type->is(Behaviour::AcrossStore) &&
          std::minmax(lead.a, lead.b) == std::minmax(leg.top, leg.bottom))
        return true;
    }
    return leg.bottom == ground || (held.contains(leg.top) && held.contains(leg.bottom));
  }

  [[nodiscard]] std::vector<Leg> pairs_of_valves() const {
    std::map<NodeId, std::vector<std::size_t>> valves;
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      if (find(blocks_[k], is_switch) == nullptr && find(blocks_[k], is_diode) == nullptr) continue;
      for (const NodeId end : {blocks_[k].from, blocks_[k].to}) valves[end].push_back(k);
    }
    std::vector<Leg> pairs;
    for (auto& [middle, arms] : valves) {
      if (arms.size() != 2 || rise(blocks_[arms[0]], middle) * rise(blocks_[arms[1]], middle) == 4)
        continue;
      if (rise(blocks_[arms[0]], middle) < rise(blocks_[arms[1]], middle))
        std::swap(arms[0], arms[1]);
      pairs.push_back({blocks_[arms[0]].starting_at(middle).to, middle,
                       blocks_[arms[1]].starting_at(middle).to, arms[0], arms[1]});
    }
    return pairs;
  }

  /// A pair of valves is a leg if another shares its rails, or if both switch across a supply.
  void find_legs() {
    auto pairs = pairs_of_valves();
    std::ranges::stable_sort(pairs, {}, [&](const Leg& leg) { return leg.bottom != ground; });
    std::set<std::size_t> used;
    for (const Leg& leg : pairs) {
      const auto twins = std::ranges::count_if(pairs, [&](const Leg& other) {
        return other.top == leg.top && other.bottom == leg.bottom;
      });
      const bool switched = find(blocks_[leg.upper], is_switch) != nullptr &&
                            find(blocks_[leg.lower], is_switch) != nullptr;
      if (used.contains(leg.upper) || used.contains(leg.lower) ||
          (twins < 2 && !(switched && is_supplied(leg))))
        continue;
      used.insert({leg.upper, leg.lower});
      legs_.push_back(leg);
    }
  }

  /// In a voltage multiplier, capacitor after capacitor closes a triangle with two diodes.
  void find_cascade() {
    constexpr std::size_t fewest_capacitors = 3;  // a doubler reads better as a ladder
    std::vector<const Lead*> diodes;
    for (const std::size_t k : subnetwork_.leads) {
      if (is_diode(leads_[k])) diodes.push_back(&leads_[k]);
    }
    std::set<std::pair<NodeId, NodeId>> spanned;
    for (const Lead* first : diodes) {
      for (const Lead* second : diodes) {
        if (first->b == second->a) spanned.insert(std::minmax(first->a, second->b));
      }
    }
    const auto count = std::ranges::count_if(subnetwork_.leads, [&](std::size_t k) {
      return leads_[k].type->is(Behaviour::AcrossStore) &&
             spanned.contains(std::minmax(leads_[k].a, leads_[k].b));
    });
    cascade_ = legs_.empty() && static_cast<std::size_t>(count) >= fewest_capacitors;
  }

  /// Whether it is in a line of a bridge with three phases or more, and so on neither rail.
  [[nodiscard]] bool is_in_phase(const Block& block) const {
    return legs_.size() > 2 && !block.touches(legs_[0].top) && !block.touches(legs_[0].bottom);
  }

  std::size_t node(NodeId id) { return plan_.node(id, places_); }

  /// Shunts stand, with ground below. Coils and diodes in the path of the power lie along it.
  Rung rung(Block block) {
    if (block.from == ground) block = block.starting_at(block.to);
    if (block.kind == Block::Kind::Parallel) {
      std::ranges::stable_sort(block.parts, {}, [&](const Block& each) {
        const bool alone = each.kind == Block::Kind::Single;
        return alone && is_switch(leads_[each.lead])                  ? 0
               : alone && leads_[each.lead].type->is(Behaviour::Loss) ? 2
                                                                      : 1;
      });
    }
    const int columns =
        block.kind == Block::Kind::Parallel ? static_cast<int>(block.parts.size()) : 1;
    const Lead& lead = leads_[block.leads()[0]];
    Rung::Dislikes dislikes{.lying = 10 * (columns - 1)};
    if (cascade_ && (is_diode(lead) || lead.type->is(Behaviour::AcrossStore))) {
      (is_diode(lead) ? dislikes.lying : dislikes.standing) += 40;
    } else if (block.to == ground) {
      dislikes.lying += 100;
      dislikes.inverted = lead.type->is_source() ? 50 : 8;
    } else if (lead.type->is(Behaviour::ThroughStore) || is_diode(lead) || is_in_phase(block) ||
               lead.of == Lead::Of::Ellipsis) {
      dislikes.standing = 26;
    }
    if (lead.type->is_source()) dislikes.lying += 12;
    Rung result{node(block.from), node(block.to), block, dislikes, columns};
    if (cascade_) {
      result.dislikes.reversed = result.a < result.b ? 30 : 0;
    } else if (columns == 1 && is_diode(lead) && block.to != ground) {
      result = {node(lead.a), node(lead.b), block.starting_at(lead.a), dislikes};
      result.dislikes.reversed = 30;
    }
    return result;
  }

  /// Those of a bridge stay together, unless there are just two that switch, with their load
  /// between.
  void add_legs() {
    for (const Leg& leg : legs_) {
      GridItem item{.is = GridItem::Is::Leg, .pull = 2};
      for (const Block& arm :
           {blocks_[leg.upper].starting_at(leg.top), blocks_[leg.lower].starting_at(leg.middle)}) {
        const Rung sorted = rung(arm);
        item.rungs.push_back({node(arm.from),
                              node(arm.to),
                              sorted.block.value_or(arm).starting_at(arm.from),
                              {.inverted = unreadable},
                              sorted.columns});
      }
      item.follows = &leg != legs_.data() && (&leg - 1)->top == leg.top &&
                     (legs_.size() > 2 || find(blocks_[leg.upper], is_switch) == nullptr);
      plan_.items.push_back(std::move(item));
    }
  }

  /// A source has its plus above, and a coil its dot.
  void add_stack(const std::vector<std::size_t>& some) {
    const auto box =
        std::ranges::find_if(some, [&](std::size_t k) { return !leads_[k].pins.empty(); });
    if (box != some.end()) return add_box(*box);
    GridItem item{GridItem::Is::Stack};
    for (const std::size_t k : some) {
      Rung own{node(leads_[k].a),
               node(leads_[k].b),
               single(k),
               {.inverted = leads_[k].type->is_source() ? 12 : 3}};
      item.rungs.push_back(leads_[k].a == ground && some.size() == 1 ? rung(single(k)) : own);
    }
    plan_.items.push_back(std::move(item));
  }

  void add_box(std::size_t lead) { plan_.add_box(lead, leads_[lead], places_); }

  const std::vector<Lead>& leads_;
  const Subnetwork& subnetwork_;
  std::vector<std::size_t> first_;  // the leads that stand at the left
  std::vector<Block> blocks_;
  std::vector<Leg> legs_;
  bool cascade_ = false;  // whether its capacitors lie in two rows, with diodes between
  std::map<NodeId, std::size_t> places_;
  GridPlan plan_;
};

}  // namespace

std::size_t GridPlan::add_node(NodeId id) {
  nodes.push_back(id);
  return nodes.size() - 1;
}

std::size_t GridPlan::node(NodeId id, std::map<NodeId, std::size_t>& places) {
  return places.contains(id) ? places.at(id) : places[id] = add_node(id);
}

void GridPlan::add_box(std::size_t k, const Lead& lead, std::map<NodeId, std::size_t>& places) {
  std::vector<std::size_t> pins;
  pins.reserve(lead.pins.size());
  for (const Lead::Pin& pin : lead.pins) pins.push_back(add_node(pin.node));
  items.push_back({GridItem::Is::Box, {}, pins, k});
  for (const std::size_t pin : pins) {
    const NodeId id = nodes[pin];
    items.push_back(
        {GridItem::Is::Part,
         {{pin, node(id, places), {}, {.standing = 6, .inverted = id == ground ? 8 : 0}}}});
  }
}

bool has_legs(const Sheet& sheet, const Subnetwork& subnetwork) {
  return GridPlanner(sheet, subnetwork).has_legs();
}

GridPlan plan_grid(const Sheet& sheet, const Subnetwork& subnetwork) {
  const auto transistor = [&](std::size_t k) {
    return sheet.leads[k].type->is(Behaviour::Transistor);
  };
  return std::ranges::any_of(subnetwork.leads, transistor) ? plan_transistors(sheet, subnetwork)
                                                           : GridPlanner(sheet, subnetwork).run();
}

}  // namespace galvo::drawing
