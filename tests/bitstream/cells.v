// Each kind of cell that our designs use, between two of the processor's buses.
module logic_cells (input wire clk, input wire [63:0] in, output reg [47:0] out = 0);
  reg [7:0] cleared = 0, set = 8'hFF;
  reg [11:0] sum = 0;
  (* ram_style = "distributed" *) reg [5:0] words [0:31];
  wire [15:0] product, unstalled;
  wire doubled;
  integer i;
  initial for (i = 0; i < 32; i = i + 1) words[i] = 0;

  LUT4 #(.INIT(16'h6C1B)) one_net_twice (.I0(in[0]), .I1(in[1]), .I2(in[0]), .I3(1'b1), .O(doubled));
  frodo_kernel_dsp #(8, 16, 16) multiplier (
    .clk(clk), .advance(in[63:61] | in[60:58]), .a(in[7:0]), .b(in[23:8]), .addend(in[39:24]),
    .sum(product)
  );
  frodo_kernel_dsp #(8, 16, 16) always_enabled (
    .clk(clk), .advance(3'b111), .a(in[47:40]), .b(in[63:48]), .addend(in[15:0]), .sum(unstalled)
  );
  always @(posedge clk) begin
    if (in[40] & in[41]) cleared <= 0;
    else if (in[42]) cleared <= in[7:0] ^ (in[15:8] & ~in[23:16]);
    if (in[43] & in[44]) set <= 8'hFF;
    else if (in[45]) set <= in[31:24];
    sum <= in[11:0] + in[23:12];
    if (in[46]) words[in[51:47]] <= in[5:0];
    out <= {product ^ unstalled, words[in[56:52]], doubled, ^in[57:46], sum[11:4], cleared, set};
  end
endmodule

module ram_cells #(parameter WIDTH = 16, BITS = 10, ENABLED = 0) (
  input wire clk, input wire [63:0] in, output reg [15:0] out
);
  (* ram_style = "block", no_rw_check *) reg [WIDTH-1:0] words [0:(1 << BITS) - 1];
  reg [WIDTH-1:0] word;
  reg started = 0;
  integer i;
  always @* begin
    out = 0;
    for (i = 0; i < WIDTH; i = i + 1) out[i % 16] = out[i % 16] ^ (started & word[i]);
  end
`ifndef SYNTHESIS
  integer at;
  initial for (at = 0; at < 1 << BITS; at = at + 1) words[at] = 0;
`endif
  always @(posedge clk) begin
    if (in[32]) words[in[0+:BITS]] <= {in[7:0], in[15:0], in[63:16]};
    if (in[33] || ENABLED) {started, word} <= {1'b1, words[in[40+:BITS]]};
  end
endmodule

module rom_cells #(parameter SEED = 1, parameter WIDTH = 8) (
  input wire clk, input wire [15:0] in, output wire [15:0] out
);
  (* ram_style = "block" *) reg [WIDTH-1:0] words [0:255];
  reg [WIDTH-1:0] first, second;
  integer i;
  initial for (i = 0; i < 256; i = i + 1) words[i] = (i + SEED) * (i + SEED) * (i + SEED) % 2053;
  always @(posedge clk) first <= words[in[7:0]];
  always @(posedge clk) second <= words[in[15:8]];
  assign out = {{16 - WIDTH{1'b0}}, first} ^ {second, {16 - WIDTH{1'b0}}};
endmodule

// Each mode that Yosys takes for our memories, in half a block RAM and in a whole one.
module block_cells (input wire clk, input wire [63:0] in, output reg [15:0] out = 0);
  wire [15:0] a, b, c, d, e, f, g, h;
  ram_cells #(16, 10) half_of_18 (clk, in, a);
  ram_cells #(21, 8, 1) half_of_36 (clk, in, b);
  ram_cells #(18, 11, 1) whole_of_18 (clk, in, c);
  ram_cells #(36, 10) whole_of_36 (clk, in, d);
  ram_cells #(65, 9, 1) whole_of_72 (clk, in, e);
  rom_cells #(1) first_rom (clk, in[15:0], f);
  rom_cells #(50, 11) second_rom (clk, in[31:16], g);
  rom_cells #(99, 11) third_rom (clk, in[47:32], h);
  always @(posedge clk) out <= a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
endmodule

module cells (input wire clk, input wire [63:0] in, output wire [63:0] out);
  logic_cells logic_part (.clk(clk), .in(in), .out(out[47:0]));
  block_cells block_part (.clk(clk), .in(in), .out(out[63:48]));
endmodule
