<?xml version="1.0"?>
<metrics>
  <set symbol_name="Barriers" name="Barriers and atomics"
       hw_config_guid="6c051f08-7fa5-45a1-9770-df6239ec71a2">
    <counter symbol_name="GpuCoreClocks" underscore_name="gpu_core_clocks" units="cycles"
             data_type="uint64" description="Ticks of the core clock."
             equation="GPU_CLOCK 0 READ"/>
    <counter symbol_name="GpuBusy" underscore_name="gpu_busy" units="percent"
             data_type="float" description="Share of the time with work."
             equation="A 0 READ 100 FMUL $GpuCoreClocks FDIV"/>
    <counter symbol_name="SyncMessages" underscore_name="sync_messages" units="messages"
             data_type="uint64" description="Atomics and barriers."
             equation="A 34 READ A 35 READ UADD"/>
    <counter symbol_name="BarriersPerThread" underscore_name="barriers_per_thread" units="number"
             data_type="float" description="Barriers for each compute thread."
             equation="A 35 READ A 4 READ FDIV"/>
    <register_config type="OA">
      <register address="0xd900" value="0"/>
      <register address="0xd904" value="0x800000"/>
      <register address="0xd910" value="0"/>
      <register address="0xd914" value="0x800000"/>
      <register address="0xd920" value="0"/>
      <register address="0xdc40" value="0"/>
    </register_config>
  </set>
</metrics>
