<?xml version="1.0"?>
<!-- A set to rotate with Core. It shares busy with it, and lacks the EU and memory counters. -->
<metrics>
  <set symbol_name="BusyOnly" name="Time, clocks and busy" hw_config_guid="5b0e6c1a-7d34-4f59-a2c8-91e3f06d4b27">
    <counter symbol_name="GpuTime" underscore_name="gpu_time" units="ns" data_type="uint64"
             description="Time covered by the reports."
             equation="GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV"/>
    <counter symbol_name="GpuCoreClocks" underscore_name="gpu_core_clocks" units="cycles" data_type="uint64"
             description="Ticks of the GPU core clock."
             equation="GPU_CLOCK 0 READ"/>
    <counter symbol_name="GpuBusy" underscore_name="gpu_busy" units="percent" data_type="float"
             description="Share of the time in which the GPU had work."
             equation="A 0 READ 100 FMUL $GpuCoreClocks FDIV"/>
    <register_config type="OA">
      <register address="0xd900" value="0"/>
    </register_config>
  </set>
</metrics>
