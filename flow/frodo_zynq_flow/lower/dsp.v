// A signed multiply-add with the three registers of a DSP48E1: on the factors, the product and
// the sum. The addend comes two stages after the factors.
module dsp #(
  parameter A_BITS = 18,
  parameter B_BITS = 25,
  parameter SUM_BITS = 48
) (
  input wire clk,
  input wire [2:0] advance,
  input wire signed [A_BITS-1:0] a,
  input wire signed [B_BITS-1:0] b,
  input wire signed [SUM_BITS-1:0] addend,
  output reg signed [SUM_BITS-1:0] sum
);
  reg signed [A_BITS-1:0] held_a;
  reg signed [B_BITS-1:0] held_b;
  reg signed [SUM_BITS-1:0] product;

  always @(posedge clk) begin
    if (advance[0]) held_a <= a;
    if (advance[0]) held_b <= b;
    if (advance[1]) product <= held_a * held_b;
    if (advance[2]) sum <= product + addend;
  end
endmodule
