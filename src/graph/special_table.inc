// The elementwise functions of `strida::special`, in rows like those of "elementwise_table.inc".

// clang-format off
UNARY(erf,    real, same, 20, "The error function.")
UNARY(erfc,   real, same, 32, "1 - erf(x), accurate far into the tail.")
UNARY(erfinv, real, same, 24, "The inverse of the error function.")
// clang-format on

#undef UNARY
