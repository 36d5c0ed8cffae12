// Chains of bodies in space, with random joints, against Newton's and Euler's laws.

#include <fmt/format.h>

#include "support/dice.hpp"
#include "support/random_trials.hpp"
#include "support/rigid_bodies.hpp"
#include "support/solution.hpp"

namespace galvo::test {
namespace {

using rigid::Axes;
using rigid::Mark;
using rigid::Vec;
using JointOf = rigid::Joint::Kind;

constexpr Vec along_x{1, 0, 0};
constexpr Vec along_y{0, 1, 0};
constexpr Vec along_z{0, 0, 1};

std::string listed(Vec v) { return fmt::format("{}, {}, {}", v.x, v.y, v.z); }

std::string attributes(const char* before, const char* after, Vec v) {
  return fmt::format(R"( {0}x{1}="{2}" {0}y{1}="{3}" {0}z{1}="{4}")", before, after, v.x, v.y, v.z);
}

/// One model, as a netlist and for the reference.
class RandomChain {
 public:
  explicit RandomChain(std::uint32_t seed) : dice_(seed) {}

  /// It floats free, with no gravity, or else hangs from the frame. One that starts at rest does
  /// not branch, so that a loop takes in all its joints.
  void grow(int count, bool floats, bool moving) {
    if (!floats) world.gravity = 4 * any();
    text += fmt::format("<gravity{}/>\n", attributes("", "", world.gravity));
    for (int k = 0; k < count; ++k) {
      const std::size_t last = world.bodies.size() - 1;
      const std::size_t parent = moving && last > 1 && dice_.below(4) == 0 ? last - 1 : last;
      add_body();
      if (k == 0 && floats) {
        set_free();
      } else {
        add_joint(static_cast<JointOf>(dice_.below(3)), {parent, any()}, moving ? 2 : 0);
      }
    }
  }

  [[nodiscard]] int freedoms() const { return freedoms_; }

  void add_line(JointOf kind) {
    const Mark from{0, 3 * unit(any())};
    const Mark to{world.bodies.size() - 1, any()};
    const Vec gap = world.place_of(to) - world.place_of(from);
    const double length = std::sqrt(dot(gap, gap)) * (kind == JointOf::Rod ? 1 : 0.8);
    const std::string ends = fmt::format(R"(from="{}" to="{}")", point(from), point(to));
    text += fmt::format(R"(<{} name="J{}" {} length="{}"/>)",
                        kind == JointOf::Rod ? "rigid-rod" : R"(spring-damper stiffness="3")",
                        world.joints.size(), ends, length);
    world.joints.push_back({kind, from, to, {}, {}, 3, length});
  }

  /// To the frame, where a point of the last body is at the start.
  void close(JointOf kind) {
    const Mark to{world.bodies.size() - 1, any()};
    const Mark from{0, world.place_of(to)};
    const auto& [ex, ey, ez] = world.bodies.back().axes.e;
    const std::string turns =
        fmt::format(R"x( rotation="z({}) y({}) x({})")x", std::atan2(ex.y, ex.x), -std::asin(ex.z),
                    std::atan2(ey.z, ez.z));
    const Vec axis = unit(any());
    const std::string ends = fmt::format(R"(from="{}" to="{}")", point(from, turns), point(to));
    text += fmt::format(R"(<{} name="J{}" {}{}/>)", tag_of(kind), world.joints.size(), ends,
                        kind == JointOf::Ball ? "" : fmt::format(R"( axis="{}")", listed(axis)));
    Axes in_frame = about(axis);
    for (Vec& each : in_frame.e) each = world.bodies.back().axes.to_frame(each);
    world.joints.push_back({kind, from, to, in_frame, about(axis)});
  }

  void probe(const std::string& name, const std::string& value) {
    text += fmt::format(R"(<probe name="{}" value="{}"/>)", name, value) + "\n";
  }

  std::string text;
  rigid::World world;

 private:
  Vec any() {
    return {dice_.between(-0.6, 0.6), dice_.between(-0.6, 0.6), dice_.between(0.1, 0.6)};
  }

  static const char* tag_of(JointOf kind) {
    return std::array{"pin", "slider", "ball"}.at(static_cast<std::size_t>(kind));
  }

  static Axes about(Vec axis) {
    const Vec second = unit(cross(axis, {0.3, -0.5, -0.8}));
    return {{axis, second, cross(axis, second)}};
  }

  std::string point(const Mark& mark, const std::string& more = "") {
    std::string name = fmt::format("P{}", ++points_);
    text += fmt::format(R"(<point name="{}" on="{}"{}{}/>)", name,
                        mark.body == 0 ? "0" : fmt::format("B{}", mark.body),
                        attributes("", "", mark.place), more) +
            "\n";
    return name;
  }

  void add_body() {
    rigid::Body body{dice_.around(1, 2),
                     {dice_.around(0.1, 1.4), dice_.around(0.1, 1.4), dice_.around(0.1, 1.4)}};
    body.principal = Axes().turned(unit(any()), dice_.between(0, 3));
    const auto entry = [&](Vec a, Vec b) {
      const Vec u = body.principal.to_own(a);
      const Vec w = body.principal.to_own(b);
      return dot(body.moments, {u.x * w.x, u.y * w.y, u.z * w.z});
    };
    text +=
        fmt::format(
            R"(<body name="B{}" mass="{}" inertia="{}, {}"/>)", world.bodies.size(), body.mass,
            listed({entry(along_x, along_x), entry(along_y, along_y), entry(along_z, along_z)}),
            listed({entry(along_x, along_y), entry(along_x, along_z), entry(along_y, along_z)})) +
        "\n";
    world.bodies.push_back(body);
  }

  /// Turns the last body from `start`, and gives the attributes that say so.
  std::string tumble(const Axes& start, Vec own_spin) {
    const Vec angles = 4 * any();
    rigid::Body& body = world.bodies.back();
    body.axes = start.turned(along_z, angles.x).turned(along_x, angles.y).turned(along_y, angles.z);
    body.spin = body.axes.to_frame(own_spin);
    return fmt::format(R"x( rotation0="z({}) x({}) y({})"{})x", angles.x, angles.y, angles.z,
                       attributes("w", "0", own_spin));
  }

  void set_free() {
    rigid::Body& body = world.bodies.back();
    body.centre = any();
    body.velocity = any();
    text += fmt::format(R"(<free name="F" to="B1"{}{}{}/>)", attributes("", "0", body.centre),
                        attributes("v", "0", body.velocity), tumble({}, 5 * any())) +
            "\n";
  }

  void add_joint(JointOf kind, const Mark& from, double speed) {
    const Mark to{world.bodies.size() - 1, -1 * any()};
    const rigid::Body& parent = world.bodies[from.body];
    rigid::Body& body = world.bodies.back();
    const Vec axis = dice_.below(2) == 0 ? unit(any()) : -1 * Axes().e.at(dice_.below(3));
    const double q = dice_.between(-1, 1);
    const double rate = speed * dice_.between(-1, 1);
    // A pin or a slider may be written from its outer body, and its coordinate then has the other
    // sign.
    const double sign = kind != JointOf::Ball && dice_.below(3) == 0 ? -1 : 1;
    std::string start =
        fmt::format(R"( axis="{}" x0="{}" v0="{}")", listed(axis), sign * q, sign * rate);
    const Vec slide = kind == JointOf::Slider ? parent.axes.to_frame(axis) : Vec();
    body.axes = parent.axes.turned(axis, kind == JointOf::Pin ? q : 0);
    if (kind == JointOf::Pin) body.spin = rate * parent.axes.to_frame(axis);
    if (kind == JointOf::Ball) start = tumble(parent.axes, speed * any());
    body.spin = body.spin + parent.spin;
    const Vec joint = world.place_of(from) + q * slide;
    body.centre = joint - body.axes.to_frame(to.place);
    body.velocity = parent.velocity + cross(parent.spin, joint - parent.centre) + rate * slide +
                    cross(body.spin, body.centre - joint);
    const auto [first, second] = sign > 0 ? std::pair{from, to} : std::pair{to, from};
    const std::string ends = fmt::format(R"(from="{}" to="{}")", point(first), point(second));
    text +=
        fmt::format(R"(<{} name="J{}" {}{}/>)", tag_of(kind), world.joints.size(), ends, start) +
        "\n";
    world.joints.push_back({kind, first, second, about(axis), about(axis)});
    freedoms_ += kind == JointOf::Ball ? 3 : 1;
  }

  Dice dice_;
  int points_ = 0;
  int freedoms_ = 0;
};

class RandomChains : public RandomMachines {
 protected:
  using Reading = std::function<Vec(const rigid::World&, const rigid::World::Outcome&)>;

  /// Each vector is held to 1e-4 of its largest length.
  void expect_same_motion(RandomChain& chain, double stop) {
    std::vector<std::pair<std::string, Reading>> vectors;
    const auto add = [&](const char* signal, const std::string& part, const Reading& reading) {
      const std::string stem = fmt::format("{}{{}}({})", signal, part);
      for (const char* axis : {"x", "y", "z"})
        chain.probe(fmt::format(fmt::runtime(stem), axis), fmt::format(fmt::runtime(stem), axis));
      vectors.emplace_back(stem, reading);
    };
    for (std::size_t k = 1; k < chain.world.bodies.size(); ++k) {
      add("", fmt::format("B{}", k),
          [=](const auto& now, const auto&) { return now.bodies[k].centre; });
      add("w", fmt::format("B{}", k),
          [=](const auto& now, const auto&) { return now.bodies[k].spin; });
    }
    for (std::size_t k = 0; k < chain.world.joints.size(); ++k) {
      const JointOf kind = chain.world.joints[k].kind;
      if (kind != JointOf::Spring)
        add("f", fmt::format("J{}", k),
            [=](const auto&, const auto& found) { return found.forces[k]; });
      if (kind == JointOf::Slider)
        add("t", fmt::format("J{}", k),
            [=](const auto&, const auto& found) { return found.moments[k]; });
    }
    chain.text += fmt::format(R"(<transient stop="{}"/>)", stop);
    const TransientResult result = sure_run(chain.text, true);
    expect_balanced(result, chain.text);
    table = result.table;

    const rigid::World& world = chain.world;
    const Solution exact(
        table, world.state(), [&](double, const State& y) { return world.at(y).solve().rates; },
        static_cast<int>(setting("GALVO_STEPS", 3)));
    std::vector<double> peaks(vectors.size(), 1e-3);
    std::vector<double> misses(vectors.size());
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const rigid::World now = world.at(exact.at(table["t"][row]));
      const auto outcome = now.solve();
      for (std::size_t k = 0; k < vectors.size(); ++k) {
        const auto ours = [&](const char* axis) {
          return table[fmt::format(fmt::runtime(vectors[k].first), axis)][row];
        };
        const Vec wanted = vectors[k].second(now, outcome);
        const Vec miss = Vec{ours("x"), ours("y"), ours("z")} - wanted;
        peaks[k] = std::max(peaks[k], std::sqrt(dot(wanted, wanted)));
        misses[k] = std::max(misses[k], std::sqrt(dot(miss, miss)));
      }
    }
    for (std::size_t k = 0; k < vectors.size(); ++k)
      EXPECT_LT(misses[k], 1e-4 * peaks[k]) << vectors[k].first << "\n" << chain.text;
  }

  Table table;
};

TEST_F(RandomChains, ThatHangOpenFollowNewtonAndEuler) {
  each_seed(
      [&](std::uint32_t seed) {
        RandomChain chain(seed);
        chain.grow(2 + static_cast<int>(seed % 2), false, true);
        chain.add_line(JointOf::Spring);
        expect_same_motion(chain, 1);
      },
      1);
}

TEST_F(RandomChains, ThatFloatKeepTheirMomenta) {
  each_seed(
      [&](std::uint32_t seed) {
        RandomChain chain(seed);
        chain.grow(2, true, true);
        const std::array totals = {"px", "py", "pz", "lx", "ly", "lz"};
        for (const char* total : totals)
          chain.probe(total, fmt::format("{0}(B1) + {0}(B2)", total));
        expect_same_motion(chain, 1);
        for (const char* total : totals) {
          const auto [least, most] = std::ranges::minmax(table[total]);
          EXPECT_NEAR(least, most, 1e-4 * std::abs(most)) << total;
        }
      },
      1);
}

TEST_F(RandomChains, ThatCloseFollowNewtonAndEuler) {
  each_seed(
      [&](std::uint32_t seed) {
        seed += 3;  // a rod first, which is the quickest
        const auto kind = static_cast<JointOf>(seed % 4);
        const int taken = std::array{5, 5, 3, 1}.at(seed % 4);
        for (std::uint32_t attempt = 0;; ++attempt) {
          RandomChain chain(1000 * seed + attempt);
          chain.grow(taken > 1 ? 3 : 2, false, false);
          // With more freedoms than a single one, the loop is seldom near a singular pose.
          if (chain.freedoms() < taken + 2) continue;
          if (kind == JointOf::Rod) {
            chain.add_line(kind);
          } else {
            chain.close(kind);
          }
          return expect_same_motion(chain, 0.6);
        }
      },
      1);
}

}  // namespace
}  // namespace galvo::test
