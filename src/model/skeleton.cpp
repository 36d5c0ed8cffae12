#include "model/skeleton.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "model/scope.hpp"

namespace galvo {
namespace {

/// In the order of `BodyShape`.
constexpr std::array<std::string_view, 8> shape_names = {"",     "rod",      "box",  "disc",
                                                         "ring", "cylinder", "cone", "sphere"};

bool can_hold(JointKind kind) { return kind < JointKind::Rod; }

}  // namespace

bool Skeleton::Link::turns_freely() const {
  using enum JointKind;
  return (kind == Free && turns) || (kind == Ball && !closes_loop) ||
         (kind == RollingOnPlane && of_sphere);
}

std::vector<std::pair<std::string_view, bool>> Skeleton::Link::freedoms() const {
  using enum JointKind;
  std::vector<std::pair<std::string_view, bool>> all;
  const auto add = [&](bool wanted, std::initializer_list<std::string_view> names, bool pure) {
    for (const std::string_view name : names) {
      if (wanted) all.emplace_back(name, pure);
    }
  };
  add(kind == Planar || kind == Free, {"x", "y"}, false);
  add(kind == Free, {"z"}, false);
  add(kind == Planar && turns, {"angle"}, true);
  add(turns_freely() && !spin_axes, {"e0", "e1", "e2", "e3"}, true);
  add(spin_axes.has_value(), {"angle1", "angle2", "angle3"}, true);
  add(kind == RollingOnPlane && !of_sphere, {"heading", "lean", "spin"}, true);
  // These come last, since they follow from the others.
  add(kind == RollingOnPlane, {"x", "y"}, false);
  return all;
}

PartId Skeleton::root(PartId member) const {
  while (member != absent && members.at(member).on != absent) member = members.at(member).on;
  return member;
}

PartId Skeleton::parent(PartId member) const {
  const Member& own = members.at(member);
  return own.joint == absent ? own.on : links.at(own.joint).inner();
}

void SkeletonReader::error(PartId part, const std::string& message, std::string help) {
  const std::string_view tag = tags_.at(part);
  context_.report.error(
      {context_.network.parts[part].where, static_cast<std::uint32_t>(tag.size())},
      fmt::format("{} {} {}", tag, quote(context_.network.part_names[part]), message),
      std::move(help));
}

void SkeletonReader::note(const ComponentType& type, Netlist::Id element, PartId part,
                          Scope& scope) {
  tags_[part] = type.tag;
  if (type.joint) {
    skeleton_.links[part].kind = *type.joint;
    for (const std::string_view start : {"rotation0", "wx0", "wy0", "wz0"}) {
      if (type.joint == JointKind::Ball && context_.netlist.find(element, start))
        placed_.insert(part);
    }
  } else {
    note_body(type, element, part);
  }
  for (const AttributeSpec& spec : type.attributes) {
    try {
      if (spec.role == Role::Structure && spec.name != "shape")
        note_names(element, part, spec.name, scope);
    } catch (const ParseError& mistake) {
      context_.report.error(mistake);
    }
  }
}

void SkeletonReader::note_names(Netlist::Id element, PartId part, std::string_view attribute,
                                Scope& scope) {
  const auto written = context_.netlist.find(element, attribute);
  if (!written) return;
  std::string storage;
  const auto names = split_list(scope.expand(*written, storage).text);
  if (names.size() != 1 && attribute != "over") {
    throw ParseError{written->span(), fmt::format("'{}' must name one body or point", attribute),
                     "for a place away from a body's centre, add a <point> that is on it"};
  }
  for (const std::string_view name : names)
    references_.push_back({part, attribute, scope.frame().node(name), written->span()});
}

void SkeletonReader::note_body(const ComponentType& type, Netlist::Id element, PartId part) {
  const auto has_any = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) {
      return context_.netlist.find(element, key).has_value();
    });
  };
  const bool is_point = type.attributes[type.find("mass")].need == Need::Internal;
  if (is_point || has_any({"x", "y", "z", "angle", "rotation", "on"})) placed_.insert(part);
  if (has_any({"mass"})) massive_.insert(part);
  if (has_any({"inertia", "Ixx", "Iyy", "Izz", "shape"})) extended_.insert(part);
  Skeleton::Member& member = skeleton_.members[part];
  const auto shape = context_.netlist.find(element, "shape");
  if (!shape) return;
  const std::string word = to_lower(trim(shape->text));
  const auto* const found = std::ranges::find(shape_names, word == "disk" ? "disc" : word);
  if (found == shape_names.end()) {
    return context_.report.error(shape->span(), "there is no shape " + quote(shape->text),
                                 "write rod, box, disc, ring, cylinder, cone or sphere");
  }
  member.shape = static_cast<BodyShape>(found - shape_names.begin());
}

void SkeletonReader::resolve(const Reference& reference,
                             const std::set<std::string, std::less<>>& lost) {
  const NameTable& names = context_.network.part_names;
  const PartId target =
      reference.name == "0" ? absent : names.find(reference.name).value_or(absent);
  if (reference.name != "0" && !skeleton_.members.contains(target)) {
    if (lost.contains(reference.name)) return;
    Suggestion suggestion(reference.name);
    for (const auto& member : skeleton_.members) suggestion.consider(names[member.first]);
    return context_.report.error(
        reference.where, "there is no body or point " + quote(reference.name),
        suggestion.help("add one, as in <point name=\"A\" on=\"crank\" x=\"0.5 m\"/>"));
  }
  if (reference.attribute == "on") {
    skeleton_.members[reference.part].on = target;
    return;
  }
  Skeleton::Link& link = skeleton_.links[reference.part];
  if (reference.attribute == "over") return link.over.push_back(target);
  (reference.attribute == "from" ? link.from : link.to) = target;
}

void SkeletonReader::break_circles() {
  for (auto& [part, member] : skeleton_.members) {
    PartId next = member.on;
    for (std::size_t k = 0; k < skeleton_.members.size() && next != absent && next != part; ++k)
      next = skeleton_.members.at(next).on;
    if (next != part) continue;
    error(part, "is on itself", "let one body of that circle stand in the frame, or on a joint");
    member.on = absent;
  }
}

PartId SkeletonReader::group(PartId member) const {
  const PartId root = skeleton_.root(member);
  return placed_.contains(root) ? absent : root;
}

/// Kruskal's method. The joints with more freedoms come later, so that a loop is closed by the one
/// that needs the fewest constraints. A ball that has a start of its own needs its coordinates, so
/// it keeps its turn.
void SkeletonReader::choose_tree() {
  std::vector<PartId> joints;
  for (const auto& [part, link] : skeleton_.links) {
    if (link.over.empty() && link.from == link.to) {
      error(part, "has both its ends at one place", "name two bodies or points in 'from' and 'to'");
    } else if (can_hold(link.kind)) {
      joints.push_back(part);
    }
  }
  std::ranges::stable_sort(joints, {}, [&](PartId part) {
    return placed_.contains(part) ? JointKind::Rolling
                                  : std::max(skeleton_.links[part].kind, JointKind::Rolling);
  });
  const std::size_t frame = context_.network.parts.size();
  boost::disjoint_sets_with_storage<> sets(joints.empty() ? 0 : frame + 1);
  const auto set_of = [&](PartId end) {
    return sets.find_set(std::min<std::size_t>(group(end), frame));
  };
  for (const PartId part : joints) {
    Skeleton::Link& link = skeleton_.links[part];
    link.closes_loop = set_of(link.from) == set_of(link.to);
    if (!link.closes_loop) sets.link(set_of(link.from), set_of(link.to));
  }
}

void SkeletonReader::orient_tree() {
  std::multimap<PartId, PartId> joints_at;  // each group
  for (const auto& [part, link] : skeleton_.links) {
    if (!can_hold(link.kind) || link.closes_loop) continue;
    joints_at.emplace(group(link.from), part);
    joints_at.emplace(group(link.to), part);
  }
  std::vector<PartId> open = {absent};
  while (!open.empty()) {
    const PartId reached = open.back();
    open.pop_back();
    for (auto [each, end] = joints_at.equal_range(reached); each != end; ++each) {
      if (reached != absent && skeleton_.members[reached].joint == each->second) continue;
      Skeleton::Link& link = skeleton_.links[each->second];
      link.reversed = group(link.to) == reached;
      skeleton_.members[open.emplace_back(group(link.outer()))].joint = each->second;
    }
  }
}

/// A body with no place stands at the origin, which is not meant if a joint or a line pulls on it.
void SkeletonReader::check_held() {
  std::set<PartId> loose;
  for (const auto& [part, link] : skeleton_.links) {
    std::vector<PartId> ends = link.over;
    ends.insert(ends.end(), {link.from, link.to});
    for (const PartId end : ends) {
      const PartId body = group(end);
      if (body != absent && skeleton_.members[body].joint == absent &&
          (can_hold(link.kind) || massive_.contains(body) || extended_.contains(body)))
        loose.insert(body);
    }
  }
  if (loose.empty()) return;
  error(*loose.begin(),
        "has no place: no formula gives one, and no joints lead to it from the frame",
        fmt::format("hold it by a <pin> or a <slider>, or let it move with <planar name=\"q\" "
                    "to=\"{}\"/> or <free>; x=\"0\" fixes it",
                    context_.network.part_names[*loose.begin()]));
}

bool SkeletonReader::is_particle(PartId joint) const {
  const Skeleton::Link& own = skeleton_.links.at(joint);
  const PartId body = own.to;
  if (own.closes_loop || own.reversed || extended_.contains(body) || placed_.contains(body))
    return false;
  const auto carries = [&](const auto& each) { return each.second.on == body; };
  const auto joins = [&](const auto& each) {
    const auto& [part, link] = each;
    return part != joint && can_hold(link.kind) && (link.from == body || link.to == body);
  };
  return std::ranges::none_of(skeleton_.members, carries) &&
         std::ranges::none_of(skeleton_.links, joins);
}

Skeleton SkeletonReader::finish(const std::set<std::string, std::less<>>& lost) {
  for (const Reference& reference : references_) resolve(reference, lost);
  break_circles();
  // After a mistake, the tree would only show others that follow from it.
  if (!context_.report.failed()) choose_tree();
  if (!context_.report.failed()) orient_tree();
  if (!context_.report.failed()) check_held();
  for (auto& [part, link] : skeleton_.links) {
    if (link.kind == JointKind::Planar || link.kind == JointKind::Free)
      link.turns = !is_particle(part);
    link.of_sphere = link.to != absent && skeleton_.members[link.to].shape == BodyShape::Sphere;
    if (context_.spin_angles != nullptr && context_.spin_angles->contains(part))
      link.spin_axes = context_.spin_angles->at(part);
  }
  return std::move(skeleton_);
}

}  // namespace galvo
