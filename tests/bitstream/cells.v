// Each kind of cell that our designs use, between two of the processor's buses.
module logic_cells (input wire clk, input wire [63:0] in, output reg [47:0] out = 0);
  reg [7:0] cleared = 0, set = 8'hFF;
  reg [11:0] sum = 0;
  (* ram_style = "distributed" *) reg [5:0] words [0:31];
  wire [15:0] product;
  wire doubled;
  integer i;
  initial for (i = 0; i < 32; i = i + 1) words[i] = 0;

  LUT4 #(.INIT(16'h6C1B)) one_net_twice (.I0(in[0]), .I1(in[1]), .I2(in[0]), .I3(1'b1), .O(doubled));
  frodo_kernel_dsp #(8, 16, 16) multiplier (
    .clk(clk), .advance(in[63:61] | in[60:58]), .a(in[7:0]), .b(in[23:8]), .addend(in[39:24]),
    .sum(product)
  );
  always @(posedge clk) begin
    if (in[40] & in[41]) cleared <= 0;
    else if (in[42]) cleared <= in[7:0] ^ (in[15:8] & ~in[23:16]);
    if (in[43] & in[44]) set <= 8'hFF;
    else if (in[45]) set <= in[31:24];
    sum <= in[11:0] + in[23:12];
    if (in[46]) words[in[51:47]] <= in[5:0];
    out <= {product, words[in[56:52]], doubled, ^in[57:46], sum[11:4], cleared, set};
  end
endmodule

module ram_cells (input wire clk, input wire [63:0] in, output wire [15:0] out);
  (* ram_style = "block", no_rw_check *) reg [15:0] words [0:1023];
  reg [15:0] word;
  reg started = 0;
  integer i;
  assign out = started ? word : 16'b0;
`ifndef SYNTHESIS
  initial for (i = 0; i < 1024; i = i + 1) words[i] = 0;
`endif
  always @(posedge clk) begin
    if (in[32]) words[in[9:0]] <= in[31:16];
    if (in[33]) {started, word} <= {1'b1, words[in[49:40]]};
  end
endmodule

module cells (input wire clk, input wire [63:0] in, output wire [63:0] out);
  logic_cells logic_part (.clk(clk), .in(in), .out(out[47:0]));
  ram_cells ram_part (.clk(clk), .in(in), .out(out[63:48]));
endmodule
