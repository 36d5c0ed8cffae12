// A mechanism is read back from its shapes: all of it must touch, and what is drawn as rigid must
// stay so through a run.

#include <boost/pending/disjoint_sets.hpp>

#include "graphics/mechanism/poses.hpp"
#include "support/models.hpp"
#include "support/reading.hpp"

namespace galvo::test {
namespace {

using namespace picture;
using testing::IsEmpty;

const std::string downward = R"(<gravity y="-9.81"/> <transient stop="0.2"/>)";

Picture mechanism_of(const Model& shown) { return drawing::schematic(shown.network()).picture; }

/// Points along the outline of a shape.
std::vector<Point> samples_of(const Shape& shape) {
  std::vector<Point> all;
  if (const auto* ring = std::get_if<Circle>(&shape.form)) {
    for (int k = 0; k < 90; ++k)
      all.push_back(ring->centre +
                    ring->radius * Point{std::cos(4 * k * degree), std::sin(4 * k * degree)});
  } else if (const auto* path = std::get_if<Path>(&shape.form)) {
    for (std::size_t k = 0; k + (path->closed ? 0 : 1) < path->points.size(); ++k) {
      const Point span = path->points[(k + 1) % path->points.size()] - path->points[k];
      const int steps = 1 + static_cast<int>(span.length() / 2);
      for (int j = 0; j <= steps; ++j) all.push_back(path->points[k] + 1.0 * j / steps * span);
    }
  }
  return all;
}

bool touch(const Shape& a, const Shape& b) {
  const auto reaches = [](const Shape& one, const Shape& other) {
    return std::ranges::any_of(samples_of(one), [&](Point at) {
      return other.meets(Box{at.x, at.y, at.x, at.y}.grown(2));
    });
  };
  return a.bounds().grown(4).meets(b.bounds().grown(4)) && (reaches(a, b) || reaches(b, a));
}

/// The parts that are not joined to the frame through shapes that touch. The shapes of one part
/// count as joined, since a symbol may have a gap in it.
std::set<std::string> adrift(const Picture& picture) {
  std::vector<const Shape*> pieces;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose >= Purpose::Frame) pieces.push_back(&shape);
  }
  const std::size_t frame = pieces.size();
  boost::disjoint_sets_with_storage<> sets(frame + 1);
  for (std::size_t k = 0; k < frame; ++k) {
    if (pieces[k]->meaning.purpose == Purpose::Frame) sets.union_set(k, frame);
    for (std::size_t j = 0; j < k; ++j) {
      const bool one_part =
          !pieces[k]->meaning.part.empty() && pieces[k]->meaning.part == pieces[j]->meaning.part;
      if (sets.find_set(j) != sets.find_set(k) && (one_part || touch(*pieces[j], *pieces[k])))
        sets.union_set(j, k);
    }
  }
  std::set<std::string> names;
  for (std::size_t k = 0; k < frame; ++k) {
    if (sets.find_set(k) != sets.find_set(frame)) names.insert(pieces[k]->meaning.part);
  }
  return names;
}

/// The parts that have neither a shape nor a caption.
std::vector<std::string> missing(const Network& network, const Picture& picture) {
  std::vector<std::string> names;
  const auto words = words_of(picture);
  for (PartId part = 0; part < network.part_count() && !network.mechanism->is_generated(part);
       ++part) {
    const std::string name(network.part_names[part]);
    const bool locked = network.type(part).wiring == Wiring::Named && !network.type(part).joint;
    const auto captions = [&](const std::string& text) { return text.starts_with(name + ": "); };
    if (!locked && box_of(picture, name).empty() && words_of(picture, name).empty() &&
        std::ranges::none_of(words, captions))
      names.push_back(name);
  }
  return names;
}

/// The length of a bar in each frame.
std::vector<double> lengths_of(const Picture& picture, const Shape& bar, std::size_t frames) {
  std::vector<double> lengths;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const auto at = [&](const Handle& end) {
      return end.track ? end.rest + picture.tracks[*end.track][frame] : end.rest;
    };
    lengths.push_back((at(bar.meaning.motion.at(1)) - at(bar.meaning.motion.at(0))).length());
  }
  return lengths;
}

void expect_truthful(const Model& shown, const std::string& context) {
  const Network& network = shown.network();
  const Picture still = mechanism_of(shown);
  EXPECT_THAT(adrift(still), IsEmpty()) << context;
  EXPECT_THAT(missing(network, still), IsEmpty()) << context;
  EXPECT_THAT(clashes(still), IsEmpty()) << context;
  if (!drawing::Poses(network, nullptr).normal) return;
  const auto run = drawing::rough_run(network);
  ASSERT_TRUE(run) << context;
  const Picture moving = drawing::mechanism(network, {.motion = &*run});
  for (const Shape& shape : moving.shapes) {
    if (shape.meaning.purpose != Purpose::Bar) continue;
    const auto [least, most] = std::ranges::minmax(lengths_of(moving, shape, run->times.size()));
    EXPECT_NEAR(least, most, 0.1) << context << ": " << shape.meaning.part;
  }
}

/// How many different things of a kind there are, by where they are.
std::size_t count_of(const Picture& picture, Purpose purpose) {
  std::set<Point> places;
  for (const Shape& shape : picture.shapes) {
    const Point at = shape.bounds().centre();
    if (shape.meaning.purpose == purpose) places.insert({std::round(at.x), std::round(at.y)});
  }
  return places.size();
}

Box frame_of(const Picture& picture) {
  Box box;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose == Purpose::Frame) box.include(shape.bounds());
  }
  return box;
}

TEST(MechanismPictures, OfTheLibraryAreWholeAndTrue) {
  int count = 0;
  for (const std::string& name : examples()) {
    const Model shown = parse(example(name));
    if (!shown.network().mechanism) continue;
    expect_truthful(shown, name);
    ++count;
  }
  EXPECT_GE(count, 28);
}

TEST(MechanismPictures, APendulumHangsAtItsAngleFromACeiling) {
  const Picture picture = mechanism_of(model(downward + R"x(<coordinate name="theta" x0="30 deg"/>
      <body name="bob" mass="1" x="2*sin(theta)" y="-2*cos(theta)"/>)x"));
  const auto rod = std::ranges::find(picture.shapes, Purpose::Bar,
                                     [](const Shape& shape) { return shape.meaning.purpose; });
  ASSERT_NE(rod, picture.shapes.end());
  const auto [pivot, bob] = std::ranges::minmax(std::get<Path>(rod->form).points, {}, &Point::y);
  EXPECT_NEAR((bob - pivot).direction().x, 0.5, 1e-9);
  EXPECT_LE(frame_of(picture).bottom, pivot.y + 1e-9);
  EXPECT_THAT(words_of(picture, "theta"), testing::ElementsAre("θ"));
}

TEST(MechanismPictures, AtwoodsWeightsHangFromTheSidesOfTheirPulley) {
  const Picture picture = mechanism_of(shipped("atwood"));
  const Box pulley = box_of(picture, "pulley");
  EXPECT_NEAR(box_of(picture, "heavy").centre().x, pulley.left, 0.5);
  EXPECT_NEAR(box_of(picture, "light").centre().x, pulley.right, 0.5);
  EXPECT_GT(box_of(picture, "heavy").top, pulley.bottom);
  EXPECT_EQ(count_of(picture, Purpose::Bar), 0U);
}

TEST(MechanismPictures, NothingIsDrawnThatTheModelLacks) {
  for (const char* name : {"bead-on-wire", "spring-pendulum", "projectile", "two-masses"})
    EXPECT_EQ(count_of(mechanism_of(shipped(name)), Purpose::Bar), 0U) << name;
  const Picture picture = mechanism_of(shipped("spring-pendulum"));
  const auto zigzags = std::ranges::count_if(picture.shapes, [](const Shape& shape) {
    const auto* path = std::get_if<Path>(&shape.form);
    return path != nullptr && path->points.size() > 8 && shape.meaning.purpose != Purpose::Other;
  });
  EXPECT_EQ(zigzags, 1);
}

TEST(MechanismPictures, ABodyThatNothingIsKnownToHoldShowsItsPath) {
  for (
      const char* elements :
      {R"x(<coordinate name="s" x0="1"/> <body name="bead" mass="1" x="s" y="s^2 / 1 m"/>)x",
       R"x(<coordinate name="r" x0="1"/> <coordinate name="a" v0="1"/> <body name="bead" mass="1" x="r*cos(a)" y="r*sin(a)"/>)x"}) {
    const Model shown = model(downward + elements);
    expect_truthful(shown, elements);
    EXPECT_EQ(count_of(mechanism_of(shown), Purpose::Bar), 0U) << elements;
  }
}

TEST(MechanismPictures, AFourBarInFormulasIsClosed) {
  const std::string loop = downward + R"x(
      <coordinate name="a" x0="50 deg"/> <coordinate name="b" x0="20 deg"/> <coordinate name="c" x0="80 deg"/>
      <constraint name="cx" equation="cos(a) + 3*cos(b) = 3 + 2*cos(c)"/> <constraint name="cy" equation="sin(a) + 3*sin(b) = 2*sin(c)"/>)x";
  for (const char* bodies : {R"x(<body name="tip" mass="1" x="3 + 2*cos(c)" y="2*sin(c)"/>)x", R"x(
           <body name="crank" mass="1" inertia="0.1" angle="a" x="cos(a)/2" y="sin(a)/2"/>
           <body name="coupler" mass="1" inertia="0.1" angle="b" x="cos(a) + cos(b)" y="sin(a) + sin(b)"/>
           <body name="rocker" mass="1" inertia="0.1" angle="c" x="3 + cos(c)" y="sin(c)"/>)x"}) {
    const Model shown = model(loop + bodies);
    expect_truthful(shown, bodies);
    EXPECT_EQ(count_of(mechanism_of(shown), Purpose::Bar), 3U) << bodies;
    EXPECT_EQ(count_of(mechanism_of(shown), Purpose::Pin), 4U) << bodies;
  }
}

TEST(MechanismPictures, AWheelStandsOnTheLineThatItRollsOn) {
  for (
      const char* elements :
      {R"x(<coordinate name="a" v0="1"/> <body name="wheel" mass="1" inertia="1" x="0.3 m * a" angle="-a"/>)x",
       R"x(<coordinate name="a"/> <coordinate name="s" v0="1"/> <body name="wheel" mass="1" inertia="1" x="s" angle="a"/>
               <constraint name="grip" equation="der(s) = -0.3 m * der(a)"/>)x",
       R"x(<body name="wheel" mass="1" shape="disc" radius="0.3"/> <rolling name="a" to="wheel" v0="1"/>)x"}) {
    const Model shown = model(downward + elements);
    expect_truthful(shown, elements);
    EXPECT_NEAR(box_of(mechanism_of(shown), "wheel").bottom, frame_of(mechanism_of(shown)).top, 0.5)
        << elements;
  }
}

TEST(MechanismPictures, OfSpringsCordsAndGuidesAreWholeAndTrue) {
  for (const char* elements : {
           R"x(<coordinate name="x1"/>
           <coordinate name="x2"/>
           <coordinate name="theta" x0="0.5"/>
           <body name="m1" mass="1" x="x1"/>
           <body name="m2" mass="1" x="x2"/>
           <body name="bob" mass="1" x="x2+sin(theta)" y="-cos(theta)"/>
           <spring name="k1" nodes="x1 0" value="1"/>
           <damper name="c1" nodes="x1 0" value="1"/>
           <spring name="k2" nodes="x1 x2" value="1"/>
           <spring name="k3" nodes="x2 0" value="1"/>
           <torsion-spring name="kt" nodes="theta 0" value="1"/>)x",
           R"x(<coordinate name="X"/>
           <coordinate name="s" x0="0.3"/>
           <body name="wedge" mass="3" x="X"/>
           <body name="block" mass="1" x="X+s*cos(0.5)" y="0.6-s*sin(0.5)"/>)x",
           R"x(<body name="P" mass="1" shape="disc" radius="0.1"/>
           <pin name="a" to="P"/>
           <body name="A" mass="1"/>
           <body name="B" mass="2"/>
           <point name="L" x="-0.1"/>
           <point name="R" x="0.1"/>
           <slider name="ya" from="L" to="A" axis="y" x0="-0.5"/>
           <slider name="yb" from="R" to="B" axis="y" x0="-0.4"/>
           <cord name="c" from="A" over="P" to="B"/>
           <point name="W" x="0.6" y="-0.4"/>
           <spring-damper name="k" from="W" to="B" stiffness="10" damping="1" length="0.5"/>)x",
           R"x(<coordinate name="a"/>
           <coordinate name="b"/>
           <body name="J1" inertia="1" angle="a"/>
           <body name="J2" inertia="2" angle="b"/>
           <torsion-spring name="k" nodes="a b" value="1"/>
           <torque-source name="T" nodes="a" value="1"/>)x",
           R"x(<coordinate name="s"/>
           <body name="cyl" mass="1" inertia="0.02" x="s*cos(0.4)" y="-s*sin(0.4)" angle="-s/0.2 m"/>)x"})
    expect_truthful(model(downward + elements), elements);
}

TEST(MechanismPictures, AMotorsShaftReachesItsArm) {
  const Picture picture = mechanism_of(shipped("motor-arm"));
  const Box gears = box_of(picture, "box");
  const Box arm = box_of(picture, "arm");
  EXPECT_GT(arm.top, gears.top);
  EXPECT_LT(arm.top, gears.bottom);
  for (int k = 0; gears.right + 5 * k < arm.left - 20; ++k) {
    const double x = gears.right + 5 * k;
    EXPECT_FALSE(picture.is_clear({x, arm.top - 1, x + 1, arm.top + 1})) << x;
  }
}

TEST(MechanismPictures, InSpaceADiscIsAnEllipseAndTheNearSideIsLarger) {
  const Picture picture = mechanism_of(model(R"x(<gravity z="-9.81"/> <coordinate name="a"/>
      <body name="near" mass="1" shape="sphere" radius="0.2" x="1" rotation="x(a)"/>
      <body name="far" mass="1" shape="sphere" radius="0.2" x="-1" rotation="y(a)"/>
      <body name="plate" mass="1" shape="disc" radius="0.4" rotation="z(a)"/>)x"));
  const auto radius = [&](const char* name) {
    const auto found = std::ranges::find_if(picture.shapes, [&](const Shape& shape) {
      return shape.meaning.part == name && std::holds_alternative<Circle>(shape.form);
    });
    return found == picture.shapes.end() ? 0 : std::get<Circle>(found->form).radius;
  };
  EXPECT_GT(radius("near"), 1.1 * radius("far"));
  EXPECT_GT(radius("far"), 0);
  const auto plate = std::ranges::find_if(picture.shapes, [](const Shape& shape) {
    return shape.meaning.part == "plate" && shape.meaning.purpose == Purpose::Member;
  });
  ASSERT_NE(plate, picture.shapes.end());
  EXPECT_LT(plate->bounds().height(), 0.6 * plate->bounds().width());
}

}  // namespace
}  // namespace galvo::test
