#pragma once

// Which body hangs from which. The joints form a spanning tree from the frame: each joint of the
// tree places a body by its coordinates, and each of the others closes a loop by constraints.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/context.hpp"
#include "model/mechanism.hpp"
#include "model/spin_angles.hpp"

namespace galvo {

class Scope;

struct Skeleton {
  /// A body or a point.
  struct Member {
    PartId on = absent;
    PartId joint = absent;  ///< That places it, with all that is on it.
    BodyShape shape = BodyShape::None;
  };
  /// A part that has `from` and `to`.
  struct Link {
    JointKind kind = JointKind::Pin;
    PartId from = absent;  ///< `absent` is the frame's origin.
    PartId to = absent;
    std::vector<PartId> over;
    bool closes_loop = false;
    bool reversed = false;  ///< Whether it places its `from`, and not its `to`.
    bool turns = true;      ///< False if it holds a particle, which has no attitude.
    bool of_sphere = false;
    std::optional<SpinAxes> spin_axes;  ///< If it has three angles in place of Euler parameters.
    std::vector<PartId> coordinates;

    /// Whether it has coordinates for any attitude.
    [[nodiscard]] bool turns_freely() const;
    /// For a joint with several coordinates: the last word of each name, and whether it is free of
    /// dimension.
    [[nodiscard]] std::vector<std::pair<std::string_view, bool>> freedoms() const;
    /// The end that a joint of the tree places, and the end that it stands on.
    [[nodiscard]] PartId outer() const { return reversed ? from : to; }
    [[nodiscard]] PartId inner() const { return reversed ? to : from; }
  };

  std::map<PartId, Member> members;
  std::map<PartId, Link> links;

  /// The body that `member` is on, however indirectly, and that is on no other.
  [[nodiscard]] PartId root(PartId member) const;
  /// The member next nearer the frame, or `absent`.
  [[nodiscard]] PartId parent(PartId member) const;
};

/// Gathers the names that bodies and joints give each other, and then finds the tree.
class SkeletonReader {
 public:
  explicit SkeletonReader(Context& context) : context_(context) {}

  void note(const ComponentType& type, Netlist::Id element, PartId part, Scope& scope);
  /// Reports each mistake, but for the use of a name that is `lost`.
  [[nodiscard]] Skeleton finish(const std::set<std::string, std::less<>>& lost);

 private:
  struct Reference {
    PartId part;
    std::string_view attribute;
    std::string name;
    Span where;
  };

  void note_names(Netlist::Id element, PartId part, std::string_view attribute, Scope& scope);
  void note_body(const ComponentType& type, Netlist::Id element, PartId part);
  void resolve(const Reference& reference, const std::set<std::string, std::less<>>& lost);
  void break_circles();
  void choose_tree();
  void orient_tree();
  void check_held();
  [[nodiscard]] bool is_particle(PartId joint) const;
  /// `absent` for all that the frame and formulas place.
  [[nodiscard]] PartId group(PartId member) const;
  void error(PartId part, const std::string& message, std::string help);

  Context& context_;
  Skeleton skeleton_;
  std::vector<Reference> references_;
  std::map<PartId, std::string_view> tags_;
  std::set<PartId> placed_;  // by attributes of their own
  std::set<PartId> massive_;
  std::set<PartId> extended_;  // that have a moment of inertia
};

}  // namespace galvo
