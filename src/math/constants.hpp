// Written by tools/fit_constants.py. Polynomials have their lowest power first.

#pragma once

#include <array>
#include <cstdint>

#include "math/format.hpp"

namespace strida::math {

/// exp(x) = 1 + x + x^2 P(x) for |x| <= log(2) / 2.
template <class T>
inline constexpr auto exp_series = by_precision<T>(
    std::array{5.00000000e-01f, 1.66665733e-01f, 4.16665487e-02f, 8.36377405e-03f, 1.39269268e-03f},
    std::array{5.0000000000000011e-01, 1.6666666666666669e-01, 4.1666666666620639e-02,
               8.3333333333297926e-03, 1.3888888918939168e-03, 1.9841269864380513e-04,
               2.4801518641395993e-05, 2.7557266418612302e-06, 2.7621338669142925e-07,
               2.5101346928350339e-08});

/// log((1 + x) / (1 - x)) = 2 x + x^3 P(x^2) for |x| <= 0.172.
template <class T>
inline constexpr auto log_series = by_precision<T>(
    std::array{6.66666865e-01f, 3.99887800e-01f, 2.95799494e-01f},
    std::array{6.6666666666666696e-01, 3.9999999999899505e-01, 2.8571428625975487e-01,
               2.2222211134795081e-01, 1.8182889125261723e-01, 1.5331721600556042e-01,
               1.4616449685043406e-01});

/// The same logarithm as 2 x + 2/3 x^3 + x^5 P(x^2), with the extra digits that pow needs.
template <class T>
inline constexpr auto precise_log_series = by_precision<T>(
    std::array{4.00000155e-01f, 2.85622388e-01f, 2.30481535e-01f},
    std::array{4.0000000000000002e-01, 2.8571428571429364e-01, 2.2222222221656232e-01,
               1.8181818335314404e-01, 1.5384594970895457e-01, 1.3334804238225345e-01,
               1.1706248540922386e-01, 1.1723051028097753e-01});

/// cos(x) = 1 + x^2 P(x^2) for |x| <= 0.793.
template <class T>
inline constexpr auto cos_series = by_precision<T>(
    std::array{-5.00000000e-01f, 4.16666493e-02f, -1.38875365e-03f, 2.44570438e-05f},
    std::array{-5.0000000000000000e-01, 4.1666666666666630e-02, -1.3888888888879927e-03,
               2.4801587293040553e-05, -2.7557315341818559e-07, 2.0875851505773207e-09,
               -1.1365942454032322e-11});

/// sin(x) = x + x^3 P(x^2) for |x| <= 0.793.
template <class T>
inline constexpr auto sin_series = by_precision<T>(
    std::array{-1.66666642e-01f, 8.33272468e-03f, -1.95828310e-04f},
    std::array{-1.6666666666666666e-01, 8.3333333333306999e-03, -1.9841269836385435e-04,
               2.7557315910939000e-06, -2.5051092308431318e-08, 1.5915309183057952e-10});

/// tan(x) = x + x^3 P(x^2) for |x| <= 0.793.
template <class T>
inline constexpr auto tan_series = by_precision<T>(
    std::array{3.33333343e-01f, 1.33332148e-01f, 5.39978370e-02f, 2.15948485e-02f, 1.00533841e-02f,
               1.04101584e-03f, 3.92791862e-03f},
    std::array{3.3333333333333331e-01, 1.3333333333332872e-01, 5.3968253968798861e-02,
               2.1869488510772243e-02, 8.8632361473949747e-03, 3.5921190196271206e-03,
               1.4559199896344488e-03, 5.8947292417673054e-04, 2.4165106395762458e-04,
               8.8750965995239192e-05, 5.8098700798917051e-05, -1.4513851289751588e-05,
               3.9700948575900306e-05, -2.0018679034519054e-05, 8.8894227421040560e-06});

/// asin(x) = x + x^3 P(x^2) for |x| <= 0.5.
template <class T>
inline constexpr auto asin_series = by_precision<T>(
    std::array{1.66666657e-01f, 7.50009418e-02f, 4.45994027e-02f, 3.11006624e-02f, 1.71492379e-02f,
               3.36908475e-02f},
    std::array{1.6666666666666669e-01, 7.4999999999984329e-02, 4.4642857146355429e-02,
               3.0381944138531247e-02, 2.2372172942149889e-02, 1.7352392720869973e-02,
               1.3971212973552933e-02, 1.1479177415184906e-02, 1.0322814350185779e-02,
               5.4575067186403581e-03, 1.7400879442694021e-02, -1.4851887071247204e-02,
               2.8757851367421566e-02});

/// atan(x) = x + x^3 P(x^2) for |x| <= 1.
template <class T>
inline constexpr auto atan_series = by_precision<T>(
    std::array{-3.33333313e-01f, 1.99997395e-01f, -1.42785683e-01f, 1.10337645e-01f,
               -8.65688026e-02f, 6.25016913e-02f, -3.58715393e-02f, 1.35077713e-02f,
               -2.38699722e-03f},
    std::array{-3.3333333333333331e-01, 1.9999999999997531e-01,  -1.4285714285384132e-01,
               1.1111111093490827e-01,  -9.0909085908919343e-02, 7.6922989710332165e-02,
               -6.6665646992891042e-02, 5.8815068777936561e-02,  -5.2579733342841106e-02,
               4.7377495795277787e-02,  -4.2603566326016522e-02, 3.7494868125352472e-02,
               -3.1277189066996385e-02, 2.3696731580048622e-02,  -1.5535152475414177e-02,
               8.3689311784501622e-03,  -3.4958859739163094e-03, 1.0496035084968515e-03,
               -1.9996189377901382e-04, 1.8061954618612151e-05});

/// Both are positive, and the first times any exponent is exact.
template <class T>
inline constexpr auto ln2_pieces =
    by_precision<T>(std::array{6.93145752e-01f, 1.42860677e-06f},
                    std::array{6.9314718055989033e-01, 5.4979230187083712e-14});

/// As `ln2_pieces`.
template <class T>
inline constexpr auto log10_of_2_pieces =
    by_precision<T>(std::array{3.01025391e-01f, 4.60503907e-06f},
                    std::array{3.0102999566383914e-01, 1.4205023227266099e-13});

/// The nearest float, and what it leaves over.
template <class T>
inline constexpr auto two_thirds_pieces =
    by_precision<T>(std::array{6.66666687e-01f, -1.98682155e-08f},
                    std::array{6.6666666666666663e-01, 3.7007434154171883e-17});

/// Each is the float nearest to what those before it leave over.
template <class T>
inline constexpr auto half_pi_pieces = by_precision<T>(
    std::array{1.57079637e+00f, -4.37113883e-08f, -1.71512451e-15f},
    std::array{1.5707963267948966e+00, 6.1232339957367660e-17, -1.4973849048591698e-33});

/// All but the last have half a float's digits, for exact products without an fma.
template <class T>
inline constexpr auto half_pi_short_pieces = by_precision<T>(
    std::array{1.57080078e+00f, -4.45358455e-06f, -8.70613803e-10f, 6.22337197e-14f},
    std::array{1.5707963407039642e+00, -1.3909067675399456e-08, 6.1232339320535943e-17,
               6.3683171635109499e-25});

/// The binary digits of 2 / pi. The point comes after the first word.
template <class T>
inline constexpr auto two_over_pi_words =
    by_precision<T>(std::array<uint32_t, 8>{0x0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0,
                                            0xdb629599, 0x3c439041, 0xfe5163ab},
                    std::array<uint64_t, 20>{0x0,
                                             0xa2f9836e4e441529,
                                             0xfc2757d1f534ddc0,
                                             0xdb6295993c439041,
                                             0xfe5163abdebbc561,
                                             0xb7246e3a424dd2e0,
                                             0x6492eea09d1921c,
                                             0xfe1deb1cb129a73e,
                                             0xe88235f52ebb4484,
                                             0xe99c7026b45f7e41,
                                             0x3991d639835339f4,
                                             0x9c845f8bbdf9283b,
                                             0x1ff897ffde05980f,
                                             0xef2f118b5a0a6d1f,
                                             0x6d367ecf27cb09b7,
                                             0x4f463f669e5fea2d,
                                             0x7527bac7ebe5f17b,
                                             0x3d0739f78a5292ea,
                                             0x6bfb5fb11f8d5d08,
                                             0x56033046fc7b6bab});

}  // namespace strida::math
