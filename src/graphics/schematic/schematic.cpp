// A schematic is its stages from left to right, in the order that power reaches them.

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "graphics/mechanism/view.hpp"
#include "graphics/schematic/signal_chain.hpp"
#include "graphics/schematic/stage.hpp"

namespace galvo::drawing {
namespace {

constexpr double stage_gap = 56;

/// A circuit is a ladder if it reads well as one.
std::unique_ptr<StageLayout> lay_out_stage(Sheet& sheet, const Subnetwork& subnetwork) {
  constexpr std::size_t most_searched = 60;  // past this, the search for a grid is slow and poor
  if (std::ranges::any_of(subnetwork.leads,
                          [&](std::size_t k) { return !sheet.leads[k].pins.empty(); }))
    return grid(sheet, subnetwork);
  if (!subnetwork.circuit) return train(sheet, subnetwork);
  auto plain = ladder(sheet, subnetwork);
  if (!subnetwork.amplifiers.empty() || subnetwork.leads.size() > most_searched) return plain;
  const bool reads_well = plain->detours() < 2 && !has_legs(sheet, subnetwork) &&
                          (subnetwork.entry.empty() || plain->can_face(Edge::Left)) &&
                          (subnetwork.exit.empty() || plain->can_face(Edge::Right));
  return reads_well ? std::move(plain) : grid(sheet, subnetwork);
}

/// To the right of all before it, and on the same floor as the last stage.
Point next_place(const Picture& before, double floor, const Picture& next) {
  const picture::Box own = next.bounds();
  return {std::round(before.bounds().right + stage_gap - own.left), std::round(floor - own.bottom)};
}

std::unique_ptr<const Scene> scene_of(const Network& network, const Look& look) {
  if (!network.mechanism) return nullptr;
  check_drawable(network.mechanism->bodies.size());
  return legible_scene(network, look);
}

class Composer {
 public:
  Composer(const Network& network, const Look& look)
      : scene_(scene_of(network, look)),
        cut_(cut_into_stages(network, look, scene_ ? scene_->drawn : std::set<PartId>())),
        sheet_(network, cut_, look),
        captions_(cut_.captions) {
    for (const Subnetwork& each : cut_.subnetworks)
      stages_.push_back(lay_out_stage(sheets_.emplace_back(network, cut_, look), each));
  }

  Schematic run() {
    for (std::size_t k = 1; k < stages_.size(); ++k) face(k);
    const std::size_t before = stages_before_mechanism();
    for (std::size_t k = 0; k < before; ++k) add_stage(k);
    if (scene_) add_mechanism();
    for (std::size_t k = before; k < stages_.size(); ++k) add_stage(k);
    Schematic result = wrap(sheet_.finish(), whole_);
    for (const Coupling& each : cut_.couplings) {
      // The label of a core tells all if each pair of its coils has the same factor.
      const bool told =
          !each.label.empty() &&
          2 * each.captions.size() == each.leads.size() * (each.leads.size() - 1) &&
          std::ranges::all_of(each.leads, [&](std::size_t k) { return sheet_.facing.contains(k); });
      if (!told) std::ranges::copy(each.captions, std::back_inserter(captions_));
    }
    add_signals(result.picture, sheet_.network, sheet_.look);
    Point at{result.picture.bounds().left, result.picture.bounds().bottom + 6};
    for (const std::string& caption : captions_) {
      at.y += 17;
      result.picture.text({at, caption, picture::Anchor::Start, 12, picture::colours::grey});
    }
    return result;
  }

 private:
  /// Lets a stage and the one before it face each other, if both can.
  void face(std::size_t k) {
    const auto& entry = cut_.subnetworks[k].entry;
    if (entry.empty() || !stages_[k - 1]->can_face(Edge::Right) ||
        !stages_[k]->can_face(Edge::Left))
      return;
    for (const std::size_t lead : cut_.subnetworks[k - 1].exit) {
      sheet_.facing[lead] = sheets_[k - 1].facing[lead] = Edge::Right;
      sheets_[k - 1].mirrored.insert(lead);
    }
    for (const std::size_t lead : entry) sheet_.facing[lead] = sheets_[k].facing[lead] = Edge::Left;
  }

  void add_stage(std::size_t k) {
    stages_[k]->draw();
    const Subnetwork& own = cut_.subnetworks[k];
    if (own.entry.empty() || !sheet_.facing.contains(own.entry[0])) {
      const Point offset =
          next_place(sheet_.picture, sheet_.picture.bounds().bottom, sheets_[k].picture);
      return sheet_.append(std::move(sheets_[k]), offset);
    }
    const Subnetwork& before = cut_.subnetworks[k - 1];
    join_stages(sheet_, before, std::move(sheets_[k]), own);
    whole_.emplace_back(sheet_.centres.at(before.exit[0]).x, sheet_.centres.at(own.entry[0]).x);
  }

  /// The mechanism comes straight after the last stage that moves it and leads to no other.
  [[nodiscard]] std::size_t stages_before_mechanism() const {
    for (std::size_t k = stages_.size(); scene_ && k-- > 0;) {
      const Subnetwork& own = cut_.subnetworks[k];
      const auto moves_it = [&](std::size_t lead) {
        const NodeId node = std::max(cut_.leads[lead].a, cut_.leads[lead].b);
        return scene_->freedoms.contains(node) ||
               (cut_.leads[lead].a != ground && scene_->freedoms.contains(cut_.leads[lead].a));
      };
      if (own.exit.empty() && std::ranges::any_of(own.leads, moves_it)) return k + 1;
    }
    return stages_.size();
  }

  /// A shaft or a rod leads to it from the stage before, if that ends in one of its coordinates.
  void add_mechanism() {
    NodeId linked = ground;
    for (const auto& [node, at] : sheet_.shafts) {
      if (scene_->freedoms.contains(node) && at.x + stage_gap > sheet_.picture.bounds().right)
        linked = node;
    }
    View view(*scene_);
    const Point anchor = linked == ground ? Point{} : view.at(scene_->freedoms.at(linked).at);
    if (linked != ground) {
      view.begin(picture::Purpose::Member, "");
      view.picture.line({anchor - Point{90, 0}, anchor});
    }
    Picture bodies = paint(view, linked);
    if (bodies.shapes.empty()) return;
    Point offset = next_place(sheet_.picture, sheet_.picture.bounds().bottom, bodies);
    whole_.emplace_back(bodies.bounds().left + offset.x - (linked == ground ? 0 : 2 * stage_gap),
                        bodies.bounds().right + offset.x);
    if (linked != ground) {
      offset = {offset.x - stage_gap + 10, sheet_.shafts.at(linked).y - anchor.y};
      sheet_.picture.line({sheet_.shafts.at(linked), anchor + offset - Point{90, 0}});
    }
    sheet_.picture.append(std::move(bodies), offset);
    if (!scene_->poses.shifts.empty())
      captions_.emplace_back("Bodies that start in one place are drawn apart.");
    if (const double time = scene_->poses.start[time_node];
        time > 0 && sheet_.look.motion == nullptr)
      captions_.push_back(fmt::format("It starts flat, and is drawn at t = {}.",
                                      picture::quantity_text(time, "s", 3)));
  }

  std::unique_ptr<const Scene> scene_;
  Subnetworks cut_;
  Sheet sheet_;
  std::vector<std::string> captions_;
  std::deque<Sheet> sheets_;
  std::vector<std::unique_ptr<StageLayout>> stages_;
  std::vector<std::pair<double, double>> whole_;  // spans of x that must stay in one row
};

}  // namespace

void check_drawable(std::size_t parts) {
  if (parts <= limits::drawn_parts) return;
  throw InputError(
      fmt::format("the diagram would have {} parts, and one of more than {} could not be read",
                  parts, limits::drawn_parts),
      "draw a few sections of it, as with --set N=5 where N is the count of a repeat");
}

Schematic schematic(const Network& network, const Look& look) {
  return Composer(network, look).run();
}

}  // namespace galvo::drawing
