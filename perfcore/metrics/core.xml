<?xml version="1.0"?>
<!--
  The built-in set: counters that mean the same in every configuration from Gen9 to Meteor Lake,
  and need no mux programming. $GraphicsVersion is 900, 1100, 1200, 1255 (DG2), 1260 (Ponte
  Vecchio) or 1270 (Meteor Lake).

  The kernel and recordings know a configuration by its uuid alone. A change to the registers of
  an existing generation needs a new set with a new uuid, and this one must stay.
-->
<metrics>
  <set symbol_name="Core" name="Fixed counters, built in"
       hw_config_guid="2e99a9f1-26cb-4dbf-9c62-32713139fb2c"
       availability="$GraphicsVersion 900 UGTE $GraphicsVersion 2000 ULT &amp;&amp;">
    <counter symbol_name="GpuTime" underscore_name="gpu_time" units="ns" data_type="uint64"
             description="Time covered by the reports."
             equation="GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV"/>
    <counter symbol_name="GpuCoreClocks" underscore_name="gpu_core_clocks" units="cycles" data_type="uint64"
             description="Ticks of the GPU core clock."
             equation="GPU_CLOCK 0 READ"/>
    <counter symbol_name="AvgGpuCoreFrequency" underscore_name="avg_gpu_core_frequency" units="hz" data_type="uint64"
             description="Mean frequency of the GPU core clock."
             equation="$GpuCoreClocks 1000000000 UMUL $GpuTime UDIV"/>
    <counter symbol_name="GpuBusy" underscore_name="gpu_busy" units="percent" data_type="float"
             description="Share of the time in which the GPU had work."
             equation="A 0 READ 100 FMUL $GpuCoreClocks FDIV"/>

    <!-- Gen12.0 counts each quarter of the EUs apart. -->
    <counter symbol_name="EuActive" underscore_name="eu_active" units="percent" data_type="float"
             description="Share of the time in which an average execution unit was executing."
             availability="$GraphicsVersion 1200 ULT $GraphicsVersion 1200 UGT OR"
             equation="A 7 READ $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="EuActive" underscore_name="eu_active" units="percent" data_type="float"
             description="Share of the time in which an average execution unit was executing."
             availability="$GraphicsVersion 1200 =="
             equation="A 7 READ A 8 READ UADD A 9 READ UADD A 10 READ UADD $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="EuStall" underscore_name="eu_stall" units="percent" data_type="float"
             description="Share of the time in which an average execution unit had threads, but all were waiting."
             availability="$GraphicsVersion 1200 ULT $GraphicsVersion 1200 UGT OR"
             equation="A 8 READ $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="EuStall" underscore_name="eu_stall" units="percent" data_type="float"
             description="Share of the time in which an average execution unit had threads, but all were waiting."
             availability="$GraphicsVersion 1200 =="
             equation="A 11 READ A 12 READ UADD A 13 READ UADD A 14 READ UADD $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="EuThreadOccupancy" underscore_name="eu_thread_occupancy" units="percent" data_type="float"
             description="Share of the hardware thread slots that were filled."
             availability="$GraphicsVersion 1200 ULT"
             equation="A 17 READ 8 FMUL $EuThreadsCount FDIV $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="EuThreadOccupancy" underscore_name="eu_thread_occupancy" units="percent" data_type="float"
             description="Share of the hardware thread slots that were filled."
             availability="$GraphicsVersion 1200 =="
             equation="A 15 READ A 16 READ UADD A 17 READ UADD A 18 READ UADD 8 FMUL $EuThreadsCount FDIV $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="EuThreadOccupancy" underscore_name="eu_thread_occupancy" units="percent" data_type="float"
             description="Share of the hardware thread slots that were filled."
             availability="$GraphicsVersion 1255 UGTE"
             equation="A 15 READ 8 FMUL $EuThreadsCount FDIV $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="XmxActive" underscore_name="xmx_active" units="percent" data_type="float"
             description="Share of the time in which an average matrix engine was executing."
             availability="$GraphicsVersion 1255 UGTE"
             equation="A 11 READ $EuCoresTotalCount FDIV 100 FMUL $GpuCoreClocks FDIV"/>

    <counter symbol_name="GtiReadThroughput" underscore_name="gti_read_throughput" units="bytes" data_type="uint64"
             description="Bytes read from memory through the GTI."
             availability="$GraphicsVersion 1255 == $GraphicsVersion 1260 == OR"
             equation="A 36 READ 128 UMUL"/>
    <counter symbol_name="GtiReadThroughput" underscore_name="gti_read_throughput" units="bytes" data_type="uint64"
             description="Bytes read from memory through the GTI."
             availability="$GraphicsVersion 1270 =="
             equation="A 36 READ 32 UMUL"/>
    <counter symbol_name="GtiWriteThroughput" underscore_name="gti_write_throughput" units="bytes" data_type="uint64"
             description="Bytes written to memory through the GTI."
             availability="$GraphicsVersion 1255 == $GraphicsVersion 1260 == OR"
             equation="A 37 READ 128 UMUL"/>
    <counter symbol_name="GtiWriteThroughput" underscore_name="gti_write_throughput" units="bytes" data_type="uint64"
             description="Bytes written to memory through the GTI."
             availability="$GraphicsVersion 1270 =="
             equation="A 37 READ 32 UMUL"/>

    <counter symbol_name="CsThreads" underscore_name="cs_threads" units="threads" data_type="uint64"
             description="Compute shader threads started."
             equation="A 4 READ"/>
    <counter symbol_name="VsThreads" underscore_name="vs_threads" units="threads" data_type="uint64"
             description="Vertex shader threads started."
             availability="$GraphicsVersion 1260 ULT $GraphicsVersion 1260 UGT OR"
             equation="A 1 READ"/>
    <counter symbol_name="PsThreads" underscore_name="ps_threads" units="threads" data_type="uint64"
             description="Pixel shader threads started."
             availability="$GraphicsVersion 1260 ULT $GraphicsVersion 1260 UGT OR"
             equation="A 6 READ"/>
    <counter symbol_name="RasterizedPixels" underscore_name="rasterized_pixels" units="pixels" data_type="uint64"
             description="Pixels that the rasteriser produced."
             availability="$GraphicsVersion 1260 ULT $GraphicsVersion 1260 UGT OR"
             equation="A 21 READ 4 UMUL"/>
    <counter symbol_name="SamplerTexels" underscore_name="sampler_texels" units="texels" data_type="uint64"
             description="Texels asked of the samplers."
             availability="$GraphicsVersion 1260 ULT $GraphicsVersion 1260 UGT OR"
             equation="A 28 READ 4 UMUL"/>
    <counter symbol_name="SamplerTexelMisses" underscore_name="sampler_texel_misses" units="texels" data_type="uint64"
             description="Texels that missed the samplers' first-level cache."
             availability="$GraphicsVersion 1260 ULT $GraphicsVersion 1260 UGT OR"
             equation="A 29 READ 4 UMUL"/>
    <counter symbol_name="ShaderMemoryAccesses" underscore_name="shader_memory_accesses" units="messages" data_type="uint64"
             description="Memory accesses by shaders and kernels."
             equation="A 32 READ"/>
    <counter symbol_name="ShaderAtomics" underscore_name="shader_atomics" units="messages" data_type="uint64"
             description="Atomic operations by shaders and kernels."
             equation="A 34 READ"/>
    <counter symbol_name="ShaderBarriers" underscore_name="shader_barriers" units="messages" data_type="uint64"
             description="Barriers that shaders and kernels reached."
             equation="A 35 READ"/>

    <!-- Start triggers that are always true. -->
    <register_config type="OA" availability="$GraphicsVersion 1200 ULT">
      <register address="0x2740" value="0"/>
      <register address="0x2710" value="0"/>
      <register address="0x2714" value="0x800000"/>
      <register address="0x2720" value="0"/>
      <register address="0x2724" value="0x800000"/>
    </register_config>
    <register_config type="OA" availability="$GraphicsVersion 1200 ==">
      <register address="0xd900" value="0"/>
      <register address="0xd904" value="0x800000"/>
      <register address="0xd910" value="0"/>
      <register address="0xd914" value="0x800000"/>
      <register address="0xd920" value="0"/>
      <register address="0xdc40" value="0"/>
    </register_config>
    <register_config type="OA" availability="$GraphicsVersion 1255 UGTE">
      <register address="0xd900" value="0"/>
      <register address="0xd904" value="0x800000"/>
      <register address="0xd910" value="0"/>
      <register address="0xd914" value="0x800000"/>
      <register address="0xd920" value="0"/>
      <register address="0xdc40" value="0"/>
      <register address="0xdd40" value="0"/>
      <register address="0x2b2c" value="0"/>
    </register_config>

    <!--
      Each register selects the events of two counters from A7 on, in 12 bits each. The low digit
      is the event: 4 active, 5 stalled, 8 occupancy, 9 matrix. The high digit is the quarter.
    -->
    <register_config type="FLEX" availability="$GraphicsVersion 1200 ULT">
      <register address="0xe458" value="0x005004"/>
      <register address="0xe55c" value="0x000008"/>
    </register_config>
    <register_config type="FLEX" availability="$GraphicsVersion 1200 ==">
      <register address="0xe458" value="0x804704"/>
      <register address="0xe558" value="0xa04904"/>
      <register address="0xe658" value="0x805705"/>
      <register address="0xe758" value="0xa05905"/>
      <register address="0xe45c" value="0x808708"/>
      <register address="0xe55c" value="0xa08908"/>
    </register_config>
    <register_config type="FLEX" availability="$GraphicsVersion 1255 UGTE">
      <register address="0xe458" value="0x005004"/>
      <register address="0xe658" value="0x000009"/>
      <register address="0xe45c" value="0x000008"/>
    </register_config>
  </set>
</metrics>
