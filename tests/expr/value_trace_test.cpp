#include "expr/value_trace.hpp"

#include "expr/tape.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

class Tracing : public testing::Test {
 protected:
  double at(Expr formula, double first, double second) {
    const Curves none;
    const Tape tape({formulas.symbol(Kind::Parameter, 0), formulas.symbol(Kind::Parameter, 1)},
                    {formula}, none);
    TapeRun run(tape);
    *run.input(0) = first;
    *run.input(1) = second;
    run.run();
    return *run.output(0);
  }
  bool holds_at(double first, double second) {
    return std::ranges::all_of(trace.conditions(), [&](const auto& pair) {
      return at(formulas[pair.first], first, second) == at(formulas[pair.second], first, second);
    });
  }

  Pool formulas;
  ValueTrace trace{formulas, std::array{2.99731, 5.99413}, std::array{2.99877, 5.99029}};
  Pool pool;
  Expr a = pool.constant(2.99731);
  Expr b = pool.constant(5.99413);
};

TEST_F(Tracing, ANumberHasTheFormulaThatMadeIt) {
  const double made = traced(Op::Sub, 1, (4 * a * sqrt(b)).value());
  EXPECT_DOUBLE_EQ(at(trace.formula(made), 2, 9), 1 - 4 * 2 * 3);
  EXPECT_DOUBLE_EQ(at(trace.formula(-made), 2, 9), 4 * 2 * 3 - 1);
  EXPECT_TRUE(trace.formula(4).is_constant());
  EXPECT_TRUE(trace.conditions().empty());
}

TEST_F(Tracing, AComparisonBecomesACondition) {
  ASSERT_TRUE(apply(Op::Step, b - a).is(1));
  EXPECT_TRUE(trace.formula(1).is_constant());
  EXPECT_TRUE(holds_at(1, 2));
  EXPECT_FALSE(holds_at(2, 1));
}

TEST_F(Tracing, ATermThatRoundingHidesBecomesACondition) {
  ASSERT_EQ(a + 1e-20 * b, a);
  EXPECT_TRUE(holds_at(1, 2));
  EXPECT_FALSE(holds_at(1, 1e19));
}

}  // namespace
}  // namespace galvo::test
