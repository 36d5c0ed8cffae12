#include <cmath>
#include <numbers>

#include "support/deck_results.hpp"

namespace galvo::test {
namespace {

const std::string divider = "V1 a 0 1\nR1 a b 1\nR2 b 0 {low}\n.param low=1\n";

void expect_column(const std::vector<double>& column, const std::vector<double>& expected) {
  ASSERT_EQ(column.size(), expected.size());
  for (std::size_t k = 0; k < column.size(); ++k) EXPECT_NEAR(column[k], expected[k], 1e-9) << k;
}

std::string refusal_of(const std::string& cards) {
  try {
    static_cast<void>(Results(cards));
  } catch (const InputError& error) {
    return text_of(error.diagnostics());
  }
  return "";
}

TEST(DeckData, ARowSetsAllItsColumnsAtOnce) {
  const std::string table = ".data rows V1 R1:R low\n+ 10 4 1\n+ 6 1 2\n+ 8 3 1\n.enddata\n";
  const Results swept(divider + table + ".dc data=rows\n.print dc v(b)\n.meas dc top MAX_AT v(b)");
  expect_column(swept.column("dc", "v(b)"), {2, 4, 2});
  EXPECT_NEAR(swept("dc-measures", "top"), 2, 1e-9);
  expect_column(Results(divider + table + ".step data=rows\n.op").column("op", "v(b)"), {2, 4, 2});
}

TEST(DeckData, AColumnMayBeTheTemperatureOrAModelsValue) {
  const Results results(
      "I1 0 a 1\nR1 a 0 2 warm\n.model warm R(TC1=0)\n"
      ".data rows temp warm:tc1\n+ 37 0.1\n+ 47 0.2\n.enddata\n.step data=rows\n.op");
  expect_column(results.column("op", "v(a)"), {4, 10});
}

TEST(DeckData, AColumnMayBeTheFrequency) {
  const std::string lag = "V1 a 0 AC 1\nR1 a b 1\nC1 b 0 1\n.print ac vm(b)\n.ac data=rows\n";
  const auto gain = [](double ohms, double hertz) {
    return 1 / std::hypot(1, 2 * std::numbers::pi * ohms * hertz);
  };
  expect_column(Results(lag + ".data rows freq 1 3").column("ac", "mag(v(b))"),
                {gain(1, 1), gain(1, 3)});
  expect_column(Results(lag + ".data rows R1 freq 2 1 5 3").column("ac", "mag(v(b))"),
                {gain(2, 1), gain(5, 3)});
}

TEST(DeckData, ABadTableIsRefused) {
  for (const auto& [cards, why] : {std::pair(".data rows R1 low 1 2 3", "no whole rows"),
                                   {".data rows R9 low 1 2", "'R9'"},
                                   {".data rows low low 1 2", "varied twice"},
                                   {".data rows R1 low 1 2\n.op", "only analysis"}})
    EXPECT_THAT(refusal_of(divider + ".dc data=rows\n" + cards), mentions(why));
}

// Each bound below is four standard errors of 200 samples, or more.
const std::string samples = ".options samples numsamples=200 outputs={v(b)}\n.op\n";

TEST(DeckSampling, ListedValuesFollowTheirDistributions) {
  const Results results(
      "I1 0 a 1\nR1 a 0 7\nV1 b 0 {level}\n.param level={agauss(0, 9, 1)}\n.print op v(a)\n" +
      samples + ".sampling param=R1,level type=normal,normal means=100,-5 std_deviations=10,0.1");
  EXPECT_TRUE(results.all.sure);
  EXPECT_EQ(results("op-statistics", "samples"), 200);
  EXPECT_NEAR(results("op-statistics", "mean(v(a))"), 100, 3);
  EXPECT_NEAR(results("op-statistics", "deviation(v(a))"), 10, 2);
  EXPECT_NEAR(results("op-statistics", "mean(v(b))"), -5, 0.03);
  EXPECT_NEAR(results("op-statistics", "deviation(v(b))"), 0.1, 0.02);
}

TEST(DeckSampling, EachPointOfASweepHasItsOwnStatistics) {
  const Results results(
      "I1 0 b 1\nR1 b 0 7\n.dc I1 1 2 1\n.options embeddedsamples numsamples=3 outputs={v(b)}\n"
      ".embeddedsampling param=R1:R type=uniform lower_bounds=2 upper_bounds=3");
  const auto rows = results.column("dc", "v(b)");
  ASSERT_EQ(rows.size(), 6);
  const double mean = (rows[0] + rows[2] + rows[4]) / 3;
  const double deviation =
      std::hypot(rows[0] - mean, rows[2] - mean, rows[4] - mean) / std::sqrt(2);
  EXPECT_NEAR(mean, 2.5, 0.5);
  expect_column(results.column("dc-statistics", "I1"), {1, 2});
  expect_column(results.column("dc-statistics", "mean(v(b))"), {mean, 2 * mean});
  expect_column(results.column("dc-statistics", "deviation(v(b))"), {deviation, 2 * deviation});
}

TEST(DeckSampling, OnlyAGlobalParameterIsDrawnOnceForAllItsUses) {
  const std::string rest =
      " volts={agauss(0, 1, 1)}\n.subckt cell p n\nV1 p n {volts}\n.ends\n"
      "X1 b m cell\nX2 m n cell\nV1 n k {volts}\nV2 k 0 {volts}\nR1 b 0 1\n.sampling "
      "useExpr=true\n" +
      samples;
  EXPECT_NEAR(Results(".param" + rest)("op-statistics", "deviation(v(b))"), 2, 0.4);
  EXPECT_NEAR(Results(".global_param" + rest)("op-statistics", "deviation(v(b))"), 4, 0.8);
}

TEST(DeckSampling, WhatCannotBeDrawnLeavesTheNominalRun) {
  for (const auto& [cards, why] :
       {std::pair("param=R1 type=gamma alpha=1 beta=1", "distribution"),
        {"param=R1 type=normal means=1 std_deviations=1 lower_bounds=0", "distribution"},
        {"param=R1,low type=normal", "one item for each"}}) {
    const std::string deck =
        std::string(divider).append(samples).append(".sampling ").append(cards);
    const Results results(deck);
    EXPECT_FALSE(results.all.sure);
    EXPECT_THAT(text_of(parse("title\n" + deck).diagnostics()), mentions(why));
    expect_column(results.column("op", "v(b)"), {0.5});
  }
}

}  // namespace
}  // namespace galvo::test
